package search

import (
	"strconv"
	"strings"
	"time"

	"skillz/internal/fault"
)

// ParseSince reads an age such as 7d, or a date or time in now's zone.
func ParseSince(text string, now time.Time) (time.Time, error) {
	for _, layout := range []string{time.DateOnly, time.RFC3339, time.DateTime, "2006-01-02T15:04:05", "2006-01-02 15:04", "2006-01-02T15:04"} {
		if when, err := time.ParseInLocation(layout, text, now.Location()); err == nil {
			return when, nil
		}
	}
	number := strings.TrimRight(text, "smhdw")
	unit := map[string]time.Duration{
		"s": time.Second, "m": time.Minute, "h": time.Hour, "d": 24 * time.Hour, "w": 7 * 24 * time.Hour,
	}[text[len(number):]]
	if count, err := strconv.ParseFloat(number, 64); err == nil && count >= 0 && unit != 0 {
		const century = float64(100 * 365 * 24 * time.Hour)
		return now.Add(-time.Duration(min(count*float64(unit), century))), nil
	}
	if age, err := time.ParseDuration(text); err == nil && age >= 0 {
		return now.Add(-age), nil
	}
	why := ""
	if _, err := time.Parse(time.DateOnly, text); strings.Contains(err.Error(), "out of range") {
		why = strings.TrimPrefix(err.Error(), "parsing time "+strconv.Quote(text))
	}
	return time.Time{}, fault.Usagef("bad date %.40q%s; give an age (90m, 12h, 7d, 2w) or a date (2026-03-31)", text, why)
}

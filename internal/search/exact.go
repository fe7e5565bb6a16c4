package search

import (
	"context"
	"strings"

	"skillz/fts"
	"skillz/internal/match"
	"skillz/internal/rank"
	"skillz/store"
)

// Highlight returns the pattern of what matches within a hit's text.
func (r Request) Highlight() (*match.Pattern, error) {
	if r.Rank {
		return match.Compile(strings.Join(rank.Parse(r.Query).Clues(), "\n"), match.Options{IgnoreCase: true})
	}
	return r.pattern()
}

func (r Request) pattern() (*match.Pattern, error) {
	return match.Compile(r.Query, match.Options{IgnoreCase: r.IgnoreCase, Regex: r.Regex})
}

// exact runs a literal or regex search.
func (s *search) exact(ctx context.Context) error {
	lines, err := s.pattern()
	if err != nil {
		return err
	}
	names, err := match.CompileName(s.Query, s.Regex)
	if err != nil {
		return err
	}
	may, err := s.narrow(ctx, fts.FilterFor(names.Needs), fts.FilterFor(lines.Needs))
	if err != nil {
		return err
	}
	if may.view != nil {
		defer s.index.SyncSome(ctx, may.view)
	}
	var titles []store.Key
	matcher := names.NewMatcher()
	for _, key := range may.named {
		if matcher.MatchName(key.Name()) {
			titles = append(titles, key)
		}
	}
	titles = s.recent(titles)
	// Paths alone are one list, in which titles wait for their place.
	giveTitles := func(before store.Key) error {
		for ; len(titles) > 0 && (before == "" || titles[0] <= before); titles = titles[1:] {
			if titles[0] != before {
				if err := s.give(Hit{Kind: Title, Key: titles[0]}); err != nil {
					return err
				}
			}
		}
		return nil
	}
	give := s.withinLimit()
	if s.PathsOnly {
		give = func(hit Hit) error {
			if err := giveTitles(hit.Key); err != nil {
				return err
			}
			return s.give(Hit{Kind: Body, Key: hit.Key})
		}
	} else if err := giveTitles(""); err != nil {
		return err
	}
	if err := s.scan(ctx, lines, s.recent(may.written), may.sections, give); err != nil {
		return err
	}
	return giveTitles("")
}

// withinLimit returns give, less the lines that would lead up to a hit past the limit.
func (s *search) withinLimit() func(Hit) error {
	if s.Limit == 0 {
		return s.give
	}
	var last Hit
	return func(hit Hit) error {
		if hit.Kind == Body {
			last = hit
		} else if s.Hits == s.Limit && (hit.Key != last.Key || hit.Line > last.Line+s.Context) {
			return nil
		}
		return s.give(hit)
	}
}

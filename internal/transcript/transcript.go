// Package transcript finds what an earlier agent session did after it last wrote to a plan.
//
// It reads only this project's sessions, writes nothing, and holds a bounded
// part of a record however long that is. Text leaves it only redacted and shortened.
package transcript

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"skillz/internal/fault"
	"skillz/internal/frame"
	"skillz/internal/home"
	"skillz/internal/plan"
	"skillz/internal/text"
	"skillz/internal/toolcall"
)

const (
	// maxSessions is how many of the project's latest sessions are searched for a write to the plan.
	maxSessions = 20
	// maxExcerpts is how many entries a replay shows.
	maxExcerpts = 15
)

// Hosts lists those whose records can be read.
func Hosts() []string { return []string{"claude", "codex", "opencode"} }

// Query says whose work to catch up with.
type Query struct {
	Project *plan.Project
	Plan    string
	Host    string // Empty for any.
	// Session is the one that is asking, where the environment does not tell.
	Session string
	// Replay asks for excerpts. Without it, a result holds no text from any record.
	Replay bool
}

// Result is the work that the plan's files do not know of.
type Result struct {
	Host     string `json:"host,omitempty"`
	Unsynced int    `json:"unsynced"`
	// Explanation says why there is nothing to catch up with.
	Explanation string `json:"explanation,omitempty"`

	Session  string   `json:"session,omitempty"` // A hash of its id.
	Anchor   string   `json:"anchor,omitempty"`  // The last write to the plan.
	Position int      `json:"position,omitempty"`
	Excerpts []string `json:"excerpts,omitempty"`
}

// entry is a message or a use of tools.
type entry struct {
	role  string
	text  string
	calls []toolcall.Call
	// written and ran are the files and plan commands that the host reports outside any call.
	written []string
	ran     []toolcall.PlanCommand
	// dir is where its shell stood, if the record says.
	dir string
	// id names the call, where a later record may list it among those that failed.
	id     string
	failed []string
}

// session is one record of a host's.
type session struct {
	host, id string
	modified time.Time
	// folder returns where a person ran it, or "".
	folder func() string
	// records yields its raw records from a position on, numbered from 1, until yield returns false.
	records func(from int, yield func(position int, record []byte) bool) error
	parse   func(record []byte) entry
}

// Unsynced finds the latest session that wrote to the plan, and what followed that write.
func Unsynced(ctx context.Context, q Query) (Result, error) {
	q.Host = strings.ToLower(q.Host)
	if q.Host != "" && !slices.Contains(Hosts(), q.Host) {
		return Result{}, fault.Usagef("the records of %q cannot be read; choose from %s", q.Host, strings.Join(Hosts(), ", "))
	}
	sessions, closeRecords, err := q.sessions(ctx)
	if err != nil {
		return Result{}, err
	}
	defer closeRecords()
	current := []string{q.Session}
	for _, name := range []string{"PWF_SESSION_ID", "CLAUDE_CODE_SESSION_ID", "CLAUDE_SESSION_ID", "CODEX_THREAD_ID"} {
		current = append(current, q.Project.Env.Getenv(name))
	}
	current = slices.DeleteFunc(current, func(id string) bool { return id == "" })

	var later []session // Those since the last write that wrote to no plan, oldest first.
	searched := 0
	for _, s := range sessions {
		if searched == maxSessions {
			break
		}
		if slices.ContainsFunc(current, s.is) {
			continue
		}
		folder := s.folder()
		if !q.isProject(folder) {
			continue
		}
		searched++
		found, err := q.lastWrite(s, folder)
		switch {
		case err != nil:
			return Result{}, err
		case found.asking && searched == 1 && len(current) == 0:
		case found.position > 0:
			return q.collect(s, found, later)
		// Without an id to go by, the newest session is probably the one that is asking.
		case !found.otherPlan && (searched > 1 || len(current) > 0):
			later = slices.Insert(later, 0, s)
		}
	}
	if searched == 0 {
		return Result{Explanation: "No earlier session of this project was found in the records of " + cmp.Or(q.Host, "Claude Code, Codex or OpenCode") + "."}, nil
	}
	return Result{Explanation: "No recent session of this project wrote to this plan's files, so there is no point to catch up from."}, nil
}

// is also matches Codex's names, in which a time comes before the id.
func (s session) is(id string) bool { return s.id == id || strings.HasSuffix(s.id, "-"+id) }

// sessions lists the candidates, newest first.
func (q Query) sessions(ctx context.Context) (sessions []session, closeRecords func(), err error) {
	closeRecords = func() {}
	if q.Host == "" || q.Host == "claude" {
		sessions = q.claudeSessions()
	}
	if q.Host == "" || q.Host == "codex" {
		sessions = append(sessions, q.codexSessions()...)
	}
	if path := q.opencodeDatabase(); path != "" && (q.Host == "" || q.Host == "opencode") {
		var more []session
		if more, closeRecords, err = q.opencodeSessions(ctx, path); err != nil {
			return nil, nil, fault.Hintf(fmt.Errorf("read %s: %w", path, err), "--host chooses another host's records")
		}
		sessions = append(sessions, more...)
	}
	slices.SortStableFunc(sessions, func(a, b session) int { return cmp.Or(b.modified.Compare(a.modified), cmp.Compare(b.id, a.id)) })
	return sessions, closeRecords, nil
}

// folders lists where an agent that works on this plan may have been started.
func (q Query) folders() []string { return slices.Compact([]string{q.Project.Root, q.Project.Env.Dir}) }

func (q Query) isProject(dir string) bool {
	return filepath.IsAbs(dir) && slices.ContainsFunc(q.folders(), func(folder string) bool { return text.SameFile(dir, folder) })
}

// homePath returns the folder that a variable names, else one in the home folder, else "".
func (q Query) homePath(variable string, inHome ...string) string {
	getenv := q.Project.Env.Getenv
	return cmp.Or(getenv(variable), home.Path(getenv, filepath.Join(inHome...), "", ""))
}

// collect counts the entries after the write and in the later sessions of that host, and keeps the last few.
func (q Query) collect(first session, write lastWrite, later []session) (Result, error) {
	result := Result{Host: first.host}
	var kept []entry
	from := write.position + 1
	for _, s := range append([]session{first}, later...) {
		if s.host != first.host {
			continue
		}
		err := s.records(from, func(_ int, record []byte) bool {
			if e := s.parse(record); e.text != "" || e.calls != nil {
				result.Unsynced++
				kept = append(kept[max(0, len(kept)+1-maxExcerpts):], e.bounded())
			}
			return true
		})
		if err != nil {
			return Result{}, err
		}
		from = 1
	}
	if result.Unsynced == 0 {
		result.Explanation = "The last session did nothing after its last write to the plan."
	} else if q.Replay {
		result.Session = fmt.Sprintf("%.6x", sha256.Sum256([]byte(first.id)))
		result.Anchor, result.Position = write.target, write.position
		for _, e := range kept {
			result.Excerpts = append(result.Excerpts, frame.Wrap("transcript", e.excerpt()))
		}
	}
	return result, nil
}

package hook

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"skillz/internal/plan"
	"skillz/internal/scratch"
	"skillz/internal/toolcall"
	"skillz/store/durable"
)

const (
	sessionLifetime = 30 * 24 * time.Hour
	// maxAgents bounds those of one turn whose views are remembered.
	maxAgents = 32
)

// state is what hooks remember of one agent session in one project.
type state struct {
	Plan string    `json:"plan"`
	Gist plan.Gist `json:"gist"`
	// Owed says that the model is due the full briefing.
	Owed     bool              `json:"owed"`
	Seen     map[string]string `json:"seen"` // The digest of each agent's latest view in this turn.
	Reminded []toolcall.Kind   `json:"reminded"`
	LookUps  int               `json:"look_ups"`
	Findings string            `json:"findings"` // The file's stamp when they were counted from.
	Ticked   int               `json:"ticked"`
	Complete int               `json:"complete"`
	// Succession is that of the plan whose ticks and phases were counted.
	Succession int64 `json:"succession"`
}

// session is a state and its file in the user's cache. Where that cannot be
// written, hooks still work, and only repeat themselves.
type session struct {
	state
	anonymous bool
	path      string
	now       func() time.Time
	close     func()
}

// openSession creates nothing in a project where no hook has found a plan.
func openSession(env plan.Env, root string, event Event) *session {
	s := &session{anonymous: event.Session == "", now: env.Now, close: func() {}}
	cache := scratch.Folder(env.Getenv)
	if cache == "" {
		return s
	}
	if resolved, err := filepath.EvalSymlinks(root); err == nil {
		root = resolved
	}
	// Some hosts also run Claude Code's hooks, whose output they may drop.
	s.path = filepath.Join(cache, "sessions", shortDigest(root), shortDigest(event.Host+"\x00"+event.Session))
	if unlock, err := durable.LockPath(filepath.Dir(s.path)); err == nil {
		s.close = unlock
	}
	s.state = scratch.Load[state](s.path)
	if s.Plan == "" {
		s.forgetIdleSessions()
	}
	return s
}

func shortDigest(s string) string {
	sum := sha256.Sum256([]byte(s))
	return hex.EncodeToString(sum[:12])
}

func (s *session) forgetIdleSessions() {
	entries, _ := os.ReadDir(filepath.Dir(s.path))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && entry.Name()[0] != '.' && s.now().Sub(info.ModTime()) > sessionLifetime {
			_ = os.Remove(filepath.Join(filepath.Dir(s.path), entry.Name()))
		}
	}
}

func (s *session) save() {
	if s.path != "" {
		_ = scratch.Save(s.path, s.state)
	}
}

// bound returns the session's plan. Calls without a session id could be anyone's, and bind nothing.
func (s *session) bound() string {
	if s.anonymous {
		return ""
	}
	return s.Plan
}

// follow binds the session to a plan, and forgets what it counted of another.
// On a host that passes nothing on at a prompt, the briefing is owed at once.
func (s *session) follow(id string, owed bool) {
	if s.Plan != id {
		s.state = state{Plan: id, Owed: owed}
	}
}

func (s *state) startTurn() { s.Seen, s.Reminded = nil, nil }

// see notes that an agent is shown a view, and reports whether it is new to it.
func (s *state) see(agent, view string) bool {
	if s.Seen == nil || len(s.Seen) > maxAgents {
		s.Seen = map[string]string{}
	}
	before := s.Seen[agent]
	s.Seen[agent] = shortDigest(view)
	return s.Seen[agent] != before
}

// remind reports whether the reminder for a kind of tool is still due in this turn.
func (s *state) remind(kind toolcall.Kind) bool {
	due := !slices.Contains(s.Reminded, kind)
	if due {
		s.Reminded = append(s.Reminded, kind)
	}
	return due
}

// lookUp counts one, and reports whether two have passed since the findings changed.
func (s *state) lookUp(findings string) bool {
	stamp := ""
	if info, err := os.Lstat(findings); err == nil {
		stamp = fmt.Sprint(info.Size(), info.ModTime().UnixNano())
	}
	if stamp != s.Findings {
		s.Findings, s.LookUps = stamp, 0
	}
	s.LookUps++
	return s.LookUps >= 2
}

package transcript

import (
	"context"
	"database/sql"
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	_ "modernc.org/sqlite" // The driver.

	"skillz/internal/toolcall"
)

// opencodeDatabase returns the path of OpenCode's database, or "" if there is none.
func (q Query) opencodeDatabase() string {
	dir := q.homePath("OPENCODE_DATA_DIR", ".local", "share", "opencode")
	if data := q.Project.Env.Getenv("XDG_DATA_HOME"); data != "" {
		dir = filepath.Join(data, "opencode")
	}
	path := filepath.Join(dir, "opencode.db")
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || !filepath.IsAbs(path) {
		return ""
	}
	return path
}

func (q Query) opencodeSessions(ctx context.Context, path string) (sessions []session, closeDatabase func(), err error) {
	source := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: "mode=ro&_pragma=busy_timeout(2000)"}
	db, err := sql.Open("sqlite", source.String())
	if err != nil {
		return nil, nil, err
	}
	closeDatabase = func() { _ = db.Close() }
	// Only some versions can tell when a session was last used, or that it is a subagent's.
	has := func(column string) bool {
		_, err := db.ExecContext(ctx, `SELECT `+column+` FROM session LIMIT 0`)
		return err == nil
	}
	query := `SELECT id, directory, time_created FROM session`
	if has("time_updated") {
		query = `SELECT id, directory, coalesce(time_updated, time_created) FROM session`
	}
	if has("parent_id") {
		query += ` WHERE parent_id IS NULL`
	}
	rows, err := db.QueryContext(ctx, query)
	if err != nil {
		closeDatabase()
		return nil, nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var id, directory string
		var used int64
		if rows.Scan(&id, &directory, &used) != nil {
			continue
		}
		sessions = append(sessions, session{
			host: "opencode", id: id, modified: time.UnixMilli(used), parse: parseOpenCode,
			folder:  func() string { return directory },
			records: func(from int, yield func(int, []byte) bool) error { return readParts(ctx, db, id, from, yield) },
		})
	}
	return sessions, closeDatabase, rows.Err()
}

func readParts(ctx context.Context, db *sql.DB, session string, from int, yield func(int, []byte) bool) error {
	rows, err := db.QueryContext(ctx, `SELECT iif(length(data) > ?, '', data) FROM part
		WHERE session_id = ? ORDER BY time_created, id LIMIT -1 OFFSET ?`, maxRecordSize, session, from-1)
	if err != nil {
		return err
	}
	defer rows.Close()
	for position := from; rows.Next(); position++ {
		var data sql.RawBytes
		if err := rows.Scan(&data); err != nil || !yield(position, data) {
			return err
		}
	}
	return rows.Err()
}

func parseOpenCode(record []byte) entry {
	var part struct {
		Type, Text, Tool string
		Synthetic        bool
		State            struct {
			Status string
			Input  json.RawMessage
		}
	}
	_ = json.Unmarshal(record, &part) // What is malformed stays empty.
	e := entry{role: "message"}       // A part does not say whose it is.
	switch {
	case part.Type == "text" && !part.Synthetic:
		e.say(part.Text)
	case part.Type == "tool":
		call := toolcall.Parse(part.Tool, part.State.Input)
		if part.State.Status == "error" {
			call.Kind, call.Plans = toolcall.Other, nil
		}
		e.role, e.calls = "assistant", []toolcall.Call{call}
	}
	return e
}

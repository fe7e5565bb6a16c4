package plan

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"time"

	"skillz/internal/fault"
	"skillz/internal/text"
)

const maxSummarySize = 200

// Entry is one line of a ledger.
type Entry struct {
	Tick    int      `json:"tick"`
	Time    string   `json:"ts"`
	Agent   string   `json:"agent"`
	Phase   string   `json:"phase"`
	Event   string   `json:"event"`
	Summary string   `json:"summary"`
	Files   []string `json:"files"`
}

// LedgerEvents lists what an entry can be.
func LedgerEvents() []string {
	return []string{"progress", "phase_complete", "error", "gate_block", "attest", "note"}
}

func ledgerFile(agent string) string { return "ledger-" + agent + ".jsonl" }

func validAgent(name string) bool {
	return name != "" && len(name) <= 64 && strings.Trim(name, idCharacters) == "" && !strings.Contains(name, ".")
}

// agents lists those that have a ledger.
func (p *Plan) agents() []string {
	entries, _ := os.ReadDir(p.Dir)
	var agents []string
	for _, entry := range entries {
		agent := strings.TrimSuffix(strings.TrimPrefix(entry.Name(), "ledger-"), ".jsonl")
		if entry.Type().IsRegular() && entry.Name() == ledgerFile(agent) && validAgent(agent) {
			agents = append(agents, agent)
		}
	}
	return agents
}

func (p *Plan) readLedger(agent string) ([]byte, error) {
	data, err := readOptional(p.Path(ledgerFile(agent)), maxNotesSize)
	return bytes.TrimSpace(text.Decode(data)), err
}

// Ledger returns the entries of all agents in order, without lines that are no entry.
func (p *Plan) Ledger() ([]Entry, error) {
	var entries []Entry
	for _, agent := range p.agents() {
		data, err := p.readLedger(agent)
		if err != nil {
			return nil, err
		}
		for line := range bytes.Lines(data) {
			entry := Entry{Agent: agent, Files: []string{}}
			// A field of another type, such as a phase given as a number, spoils only itself.
			if _ = json.Unmarshal(line, &entry); entry.Event != "" {
				entries = append(entries, entry)
			}
		}
	}
	slices.SortStableFunc(entries, func(a, b Entry) int { return cmp.Compare(a.Tick, b.Tick) })
	return entries, nil
}

// Log appends entry to its agent's ledger, and returns it with its tick and time.
func (p *Plan) Log(entry Entry) (Entry, error) {
	entry.Agent = cmp.Or(entry.Agent, "main")
	switch {
	case !validAgent(entry.Agent):
		return entry, fault.Usagef("agent %q must be 1 to 64 of [A-Za-z0-9_-]", entry.Agent)
	case !slices.Contains(LedgerEvents(), entry.Event):
		return entry, fault.Usagef("unknown event %q; choose from %s", entry.Event, strings.Join(LedgerEvents(), ", "))
	}
	if err := checkText("the summary", entry.Summary); err != nil {
		return entry, err
	}
	if len(entry.Summary) > maxSummarySize {
		entry.Summary = strings.ToValidUTF8(entry.Summary[:maxSummarySize-len("…")], "") + "…"
	}
	entry.Files = append([]string{}, entry.Files...)
	err := p.locked(func() error {
		earlier, err := p.Ledger()
		if err != nil {
			return err
		}
		entry.Tick, entry.Time = 1, p.project.Env.Now().UTC().Format(time.RFC3339)
		if len(earlier) > 0 {
			entry.Tick += earlier[len(earlier)-1].Tick
		}
		line, err := json.Marshal(entry)
		if err != nil {
			return err
		}
		return p.appendLines(ledgerFile(entry.Agent), func([]byte) string { return string(line) })
	})
	return entry, err
}

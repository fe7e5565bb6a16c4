package plan

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"skillz/internal/scratch"
)

const (
	gateFile       = ".gate"
	defaultGateCap = 20
)

// gateState is what the gate remembers of its last refusal.
type gateState struct {
	Blocks   int    `json:"blocks"`
	Complete int    `json:"complete"` // The most phases that have been complete.
	Work     string `json:"work"`
}

// Verdict is the gate's answer to an agent that is about to stop.
type Verdict struct {
	Block       bool
	Blocks, Cap int
	// Released says why a gate with a phase in progress lets the agent stop.
	Released string
}

// Gate blocks a stop while a phase is written down as in progress, work has been
// recorded since the last block, and the cap allows. continued says that some
// hook has already made this turn go on.
func (s *Snapshot) Gate(continued bool) (Verdict, error) {
	gist, err := s.Gist()
	if err != nil || !s.Mode.Gated || gist.Working == "" {
		return Verdict{}, err
	}
	verdict := Verdict{Cap: defaultGateCap}
	if limit, err := strconv.Atoi(strings.TrimSpace(s.project.Env.Getenv("PWF_GATE_CAP"))); err == nil && limit >= 0 {
		verdict.Cap = limit
	}
	err = s.locked(func() error { return s.judge(&verdict, gist.Counts.Complete, continued) })
	return verdict, err
}

func (s *Snapshot) judge(verdict *Verdict, complete int, continued bool) error {
	if err := ignoreMissing(refuseLink(s.Path(gateFile))); err != nil {
		return err
	}
	state := scratch.Load[gateState](s.Path(gateFile))
	if complete > state.Complete {
		state.Blocks, state.Complete = 0, complete
	}
	switch work := s.work(); {
	case state.Blocks >= verdict.Cap:
		verdict.Released = fmt.Sprintf("it has reached its cap of %d", verdict.Cap)
	case work == state.Work, continued && state.Work == "":
		verdict.Released = "no progress was recorded since the last stop"
	default:
		state.Blocks, state.Work = state.Blocks+1, work
		// A block that cannot be counted could repeat for ever, so it waits for the count.
		if err := scratch.Save(s.Path(gateFile), state); err != nil {
			return err
		}
		verdict.Block, verdict.Blocks = true, state.Blocks
	}
	return nil
}

// work changes whenever the plan, its progress or a ledger does.
func (s *Snapshot) work() string {
	work := s.Digest + readTail(s.Path(ProgressFile))
	files := []string{ProgressFile}
	for _, agent := range s.agents() {
		files = append(files, ledgerFile(agent))
	}
	for _, name := range files {
		if info, err := os.Lstat(s.Path(name)); err == nil {
			work += fmt.Sprintln(name, info.Size())
		}
	}
	return digest([]byte(work))[:16]
}

package plan

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"skillz/internal/fault"
	"skillz/internal/plan/outline"
	"skillz/internal/text"
)

const modeFile = ".mode"

// Plan is where one plan lies. Its methods see the files as they are when called.
type Plan struct {
	ID      string
	Dir     string
	project *Project
}

// Path returns the path of one of the plan's files.
func (p *Plan) Path(name string) string { return filepath.Join(p.Dir, name) }

// locked runs change while no other edit of this plan can. Named plans share
// one lock, which outlives the folder of a plan that is being archived.
func (p *Plan) locked(change func() error) error {
	dir := p.Dir
	if p.ID != RootID {
		dir = filepath.Dir(dir)
	}
	return locked(dir, func() error {
		if !hasPlan(p.Dir) {
			return p.gone()
		}
		return change()
	})
}

func (p *Plan) gone() error { return fault.Missf("plan %q was archived or removed", p.ID) }

// Mode is how hooks treat a plan.
type Mode struct {
	// Autonomous shows the plan only while it is attested, and less often.
	Autonomous bool `json:"autonomous"`
	// Gated keeps the agent going while a phase is in progress.
	Gated bool `json:"gated"`
	// Unguarded turns off the warning about lost updates.
	Unguarded bool `json:"-"`
}

// mode reads .mode. The project's binds its named plans too, and they cannot loosen it.
func (p *Plan) mode() (Mode, error) {
	var mode Mode
	for i, dir := range slices.Compact([]string{p.Dir, p.project.Root}) {
		setting, err := readSetting(filepath.Join(dir, modeFile))
		if err != nil {
			return Mode{}, err
		}
		words := strings.FieldsFunc(strings.ToLower(setting), func(r rune) bool { return r != '-' && !unicode.IsLetter(r) })
		mode.Gated = mode.Gated || slices.Contains(words, "gate")
		mode.Autonomous = mode.Autonomous || mode.Gated || slices.Contains(words, "autonomous")
		if i == 0 || exists(dir, modeFile) {
			mode.Unguarded = (i == 0 || mode.Unguarded) && slices.Contains(words, "plan-guard-off")
		}
	}
	return mode, nil
}

// Snapshot is a plan at one moment.
type Snapshot struct {
	*Plan
	Mode        Mode
	Digest      string // The SHA-256 of task_plan.md, in hex.
	Attestation Attestation

	raw      []byte
	attested string
	parsed   *outline.Outline
	gist     *Gist
}

// Read takes a snapshot. It needs no lock.
func (p *Plan) Read() (*Snapshot, error) {
	mode, err := p.mode()
	if err != nil {
		return nil, err
	}
	var previous string
	for {
		raw, err := readOptional(p.Path(PlanFile), maxPlanSize)
		if err != nil {
			return nil, err
		}
		if raw == nil {
			return nil, p.gone()
		}
		s := &Snapshot{Plan: p, Mode: mode, Digest: digest(raw), raw: raw}
		if err := s.verify(); err != nil {
			return nil, err
		}
		// A mismatch may only mean that an edit landed between the two reads.
		if s.Attestation != Tampered || s.Digest == previous {
			return s, nil
		}
		previous = s.Digest
	}
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// Outline parses the plan, once.
func (s *Snapshot) Outline() (*outline.Outline, error) {
	if s.parsed == nil {
		parsed, err := outline.Parse(text.Decode(s.raw))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", s.Path(PlanFile), err)
		}
		s.parsed = parsed
	}
	return s.parsed, nil
}

// readOutline takes a snapshot and parses it.
func (p *Plan) readOutline() (*Snapshot, *outline.Outline, error) {
	s, err := p.Read()
	if err != nil {
		return nil, nil, err
	}
	o, err := s.Outline()
	return s, o, err
}

// legible reports whether the plan is in an encoding that can be read.
func (s *Snapshot) legible() bool {
	decoded := text.Decode(s.raw)
	return utf8.Valid(decoded) && bytes.IndexByte(decoded, 0) < 0
}

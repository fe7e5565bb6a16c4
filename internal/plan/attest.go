package plan

import (
	"slices"
	"strings"

	"skillz/internal/fault"
)

// Attestation says whether a plan's bytes are those that someone approved.
type Attestation string

// The states of an attestation.
const (
	Unattested Attestation = "none"
	Attested   Attestation = "valid"
	Tampered   Attestation = "mismatch"
)

func (p *Plan) attestationFile() string {
	if p.ID == RootID {
		return ".plan-attestation"
	}
	return ".attestation"
}

// verify compares the plan with its attestation, which holds two digests while an edit is under way.
func (s *Snapshot) verify() error {
	setting, err := readSetting(s.Path(s.attestationFile()))
	digests := strings.Fields(strings.ToLower(setting))
	switch {
	case len(digests) == 0:
		s.Attestation = Unattested
	case slices.Contains(digests, s.Digest):
		s.Attestation, s.attested = Attested, s.Digest
	case len(digests[0]) == len(s.Digest) && strings.Trim(digests[0], "0123456789abcdef") == "":
		s.Attestation, s.attested = Tampered, digests[0]
	default:
		s.Attestation, s.attested = Tampered, "unreadable" // Its text must not reach a model.
	}
	return err
}

// Withheld says why the plan's text must not be shown to a model, or returns "".
func (s *Snapshot) Withheld() string {
	switch {
	case s.Attestation == Tampered:
		return "has changed since it was attested"
	case s.Attestation == Unattested && s.Mode.Autonomous:
		return "runs unattended but is not attested"
	}
	return ""
}

// Approval is an attestation beside the plan as it is now.
type Approval struct {
	ID          string      `json:"id"`
	Attestation Attestation `json:"attestation"`
	Attested    string      `json:"attested,omitempty"`
	SHA256      string      `json:"sha256"`
}

// Approval compares the plan with what was attested.
func (s *Snapshot) Approval() Approval {
	return Approval{ID: s.ID, Attestation: s.Attestation, Attested: s.attested, SHA256: s.Digest}
}

// Err is a fault.Miss unless the attestation is valid.
func (a Approval) Err() error {
	switch a.Attestation {
	case Unattested:
		return fault.Missf("the plan is not attested")
	case Tampered:
		return fault.Missf("the plan has changed since it was attested: its SHA-256 is now %s", a.SHA256)
	}
	return nil
}

// Attest approves the plan's bytes as they are.
func (p *Plan) Attest() error {
	return p.locked(func() error {
		raw, err := readOptional(p.Path(PlanFile), maxPlanSize)
		if err != nil {
			return err
		}
		return p.writeAttestation(digest(raw))
	})
}

// ClearAttestation withdraws the approval.
func (p *Plan) ClearAttestation() error {
	return p.locked(func() error { return remove(p.Dir, p.attestationFile()) })
}

func (p *Plan) writeAttestation(digests ...string) error {
	return replace(p.Dir, p.attestationFile(), []byte(strings.Join(digests, "\n")+"\n"))
}

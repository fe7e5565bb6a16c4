package plan

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"skillz/internal/fault"
	"skillz/internal/text"
)

// ErrNoPlan is why a project without any plan is a miss.
var ErrNoPlan = errors.New("no plan")

// ForReading returns the plan that id names, else $PLAN_ID, else the default.
func (p *Project) ForReading(id string) (*Plan, error) {
	if id = p.selected(id); id != "" {
		return p.named(id)
	}
	if id = p.pointer(); p.Has(id) {
		return p.plan(id), nil
	}
	return p.onlyPlan()
}

// ForEditing is ForReading, except that among several named plans the default
// does not count: another agent may have moved it.
func (p *Project) ForEditing(id string) (*Plan, error) {
	if p.selected(id) == "" {
		if rivals := p.rivals(); len(rivals) > 1 {
			return nil, severalPlans(rivals)
		}
	}
	return p.ForReading(id)
}

// ForSession returns the plan for an agent session's hooks. Unless $PLAN_ID
// says otherwise, a session that is bound to a plan gets that plan or none.
func (p *Project) ForSession(session, bound string) (*Plan, error) {
	selected := p.Env.Getenv("PLAN_ID")
	switch {
	case selected == "" && !p.HasPlans():
		return nil, p.noPlan()
	case p.needsMarker() && !p.attached(session):
		return nil, fmt.Errorf("this project's plans are shown only to sessions with a marker in %s/%s, and the user has not attached this one", plansFolder, sessionsFolder)
	case selected != "":
		return p.named(selected)
	case bound != "" && !p.Has(bound):
		return nil, fmt.Errorf("this session's plan, %s, was archived or removed; 'skillz plan use ID' or 'skillz plan init NAME' gives it another", bound)
	case bound != "":
		return p.plan(bound), nil
	}
	if nested := p.nestedProject(); nested != "" {
		return nil, fmt.Errorf("the plan to follow is ambiguous, because the folder %q has plans of its own; choose with PWF_PLAN_ROOT, PLAN_ID or 'skillz plan use ID'", text.Clip(nested, 60))
	}
	return p.ForReading("")
}

func (p *Project) selected(id string) string {
	return cmp.Or(id, p.Env.Getenv("PLAN_ID"), p.inside)
}

func (p *Project) plan(id string) *Plan { return &Plan{ID: id, Dir: p.dir(id), project: p} }

func (p *Project) named(id string) (*Plan, error) {
	switch {
	case id != RootID && !validID(id):
		return nil, fault.Usagef("plan id %q may only contain [A-Za-z0-9._-], and must not start with '.' or '-'", text.Clip(id, 80))
	case p.Has(id):
		return p.plan(id), nil
	case hasPlan(p.dir(id)):
		return nil, fmt.Errorf("plan %q is behind a symbolic link, which is not followed", id)
	}
	err := fault.Missf("plan %q not found", text.Clip(id, 80))
	if ids := p.IDs(); ids != nil {
		return nil, fault.Hintf(err, "the project has %s", listIDs(ids))
	}
	return nil, err
}

func (p *Project) onlyPlan() (*Plan, error) {
	switch rivals := p.rivals(); {
	case len(rivals) > 1:
		return nil, severalPlans(rivals)
	case len(rivals) == 1:
		return p.plan(rivals[0]), nil
	case hasPlan(p.Root):
		return p.plan(RootID), nil
	}
	return nil, p.noPlan()
}

func (p *Project) noPlan() error {
	return fault.Missf("%w in %s; start one with 'skillz plan init NAME'", ErrNoPlan, p.Root)
}

// rivals lists the plans with an equal claim to be meant.
func (p *Project) rivals() []string {
	if p.needsMarker() {
		return p.IDs()
	}
	return p.namedPlans(-1)
}

func severalPlans(ids []string) error {
	return fault.Usagef("the project has several plans: %s; choose one with --plan ID or PLAN_ID", listIDs(ids))
}

// listIDs names the last few plans, which are the newest.
func listIDs(ids []string) string {
	const most = 12
	list := text.Clip(strings.Join(ids[max(0, len(ids)-most):], ", "), 1000)
	if len(ids) > most {
		list += fmt.Sprintf(" and %d more in 'skillz plan list'", len(ids)-most)
	}
	return list
}

func (p *Project) pointer() string {
	if !isFolder(p.Root, plansFolder) {
		return ""
	}
	id, _ := readSetting(filepath.Join(p.Root, plansFolder, pointerFile))
	return id
}

// Use makes a plan the default.
func (p *Project) Use(id string) (*Plan, error) {
	plan, err := p.named(id)
	plans := filepath.Join(p.Root, plansFolder)
	if err != nil || !isFolder(plans) {
		return plan, err // Without the folder, the root plan is the only one.
	}
	return plan, locked(plans, func() error { return replace(plans, pointerFile, []byte(id+"\n")) })
}

// nestedProject returns a direct subfolder that has named plans, unless the user has said which project is meant.
func (p *Project) nestedProject() string {
	if p.inside != "" || p.Env.Getenv("PWF_PLAN_ROOT") != "" {
		return ""
	}
	entries, _ := os.ReadDir(p.Root)
	for _, entry := range entries {
		if entry.IsDir() && (&Project{Root: filepath.Join(p.Root, entry.Name())}).namedPlans(1) != nil {
			return entry.Name()
		}
	}
	return ""
}

func (p *Project) needsMarker() bool {
	return isFolder(p.Root, plansFolder, sessionsFolder) && !hasPlan(p.dir(sessionsFolder))
}

// attached looks for the session's marker, under its id or under a hash that is safe in any file name.
func (p *Project) attached(session string) bool {
	root, _ := filepath.EvalSymlinks(p.Root)
	var key []byte
	for _, part := range []string{"portable", root, session} {
		key = append(binary.BigEndian.AppendUint64(key, uint64(len(part))), part...)
	}
	return session != "" && slices.ContainsFunc([]string{session, digest(key)}, func(name string) bool {
		return validID(name) && exists(p.Root, plansFolder, sessionsFolder, name+".attached")
	})
}

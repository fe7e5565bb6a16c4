package plan

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"skillz/internal/fault"
)

// InitOptions describe a plan to start. All may be empty.
type InitOptions struct {
	// Name starts a new named plan. Without one, Init completes the plan that ID
	// or $PLAN_ID names, else the root plan.
	Name, ID           string
	Goal               string
	Phases             []string
	Language, Template string
	Mode               Mode
}

// Started is what Init did.
type Started struct {
	ID      string   `json:"id"`
	Path    string   `json:"path"`
	Created []string `json:"created"`
	Kept    []string `json:"kept"`
	Related []Memory `json:"related,omitempty"`
}

// Init creates those of a plan's three files that are missing. A new plan becomes the default.
func (p *Project) Init(options InitOptions) (Started, error) {
	files, err := options.render()
	if err != nil {
		return Started{}, err
	}
	named := strings.TrimSpace(options.Name) != ""
	plan, lockDir := p.plan(RootID), filepath.Join(p.Root, plansFolder)
	switch id := p.selected(options.ID); {
	case named && options.ID != "":
		return Started{}, fault.Usagef("a name starts a new plan, and --plan chooses one that exists; give one of the two")
	case named:
		if err = ignoreMissing(refuseLink(lockDir)); err == nil {
			err = os.MkdirAll(lockDir, 0o777)
		}
	case id != "" && id != RootID:
		plan, err = p.named(id)
	default:
		lockDir = p.Root
	}
	if err != nil {
		return Started{}, err
	}
	var started Started
	err = locked(lockDir, func() error {
		if named {
			plan = p.plan(p.freeID(options.Name))
		}
		if started, err = plan.create(files, options.Mode); err != nil || !named {
			return err
		}
		return replace(lockDir, pointerFile, []byte(plan.ID+"\n"))
	})
	if err != nil {
		return Started{}, err
	}
	// Otherwise the commands that follow would go to an older, named plan.
	if plan.ID == RootID && slices.Contains(started.Created, started.Path) && p.namedPlans(1) != nil {
		if _, err := p.Use(RootID); err != nil {
			return Started{}, err
		}
	}
	started.Related = plan.related(options.Name + " " + options.Goal)
	return started, nil
}

// create writes task_plan.md last: until then, there is no plan for anyone to see half made.
func (p *Plan) create(files map[string]string, mode Mode) (Started, error) {
	started := Started{ID: p.ID, Path: p.Path(PlanFile), Created: []string{}, Kept: []string{}}
	if err := os.MkdirAll(p.Dir, 0o777); err != nil {
		return started, err
	}
	if mode.Autonomous || mode.Gated {
		if err := p.runUnattended(mode, []byte(files[PlanFile])); err != nil {
			return started, err
		}
	}
	for _, name := range []string{ProgressFile, FindingsFile, PlanFile} {
		if exists(p.Dir, name) {
			started.Kept = slices.Insert(started.Kept, 0, p.Path(name))
			continue
		}
		if err := replace(p.Dir, name, []byte(files[name])); err != nil {
			return started, err
		}
		started.Created = slices.Insert(started.Created, 0, p.Path(name))
	}
	return started, nil
}

// runUnattended sets the mode, resets the gate, and attests the plan that is there or else the one to come.
func (p *Plan) runUnattended(mode Mode, fresh []byte) error {
	raw, err := readOptional(p.Path(PlanFile), maxPlanSize)
	if err != nil {
		return err
	}
	if raw == nil {
		raw = fresh
	}
	old, err := readSetting(p.Path(modeFile))
	if err != nil {
		return err
	}
	words := []string{"autonomous"}
	if mode.Gated {
		words = append(words, "gate")
	}
	words = append(words, slices.DeleteFunc(strings.Fields(old), func(word string) bool { return word == "autonomous" || word == "gate" })...)
	if err := p.writeAttestation(digest(raw)); err != nil {
		return err
	}
	if err := remove(p.Dir, gateFile); err != nil {
		return err
	}
	return replace(p.Dir, modeFile, []byte(strings.Join(words, " ")+"\n"))
}

// freeID returns an id for name that no plan has, live or archived.
func (p *Project) freeID(name string) string {
	for n := 1; ; n++ {
		id := p.datedID(name, n)
		// A folder without a plan is what an interrupted start left.
		if (!exists(p.dir(id)) || isFolder(p.dir(id)) && !hasPlan(p.dir(id))) && !p.archived(id) {
			return id
		}
	}
}

func (p *Project) datedID(name string, n int) string {
	id := p.Env.Now().Format(time.DateOnly) + "-" + slug(name)
	if n > 1 {
		id += "-" + strconv.Itoa(n)
	}
	return id
}

// slug is the same for the same name, so that StartedAs can find the plan again.
func slug(name string) string {
	const longest = 40
	name = strings.ToLower(norm.NFKC.String(strings.TrimSpace(name)))
	words := strings.Join(strings.FieldsFunc(name, func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }), "-")
	if words == "" {
		return fmt.Sprintf("untitled-%.8s", digest([]byte(name)))
	}
	return strings.TrimRight(words[:min(len(words), longest)], "-")
}

// NamedAs reports whether Init could have given id to a plan of that name.
func NamedAs(id, name string) bool {
	rest, ok := strings.CutPrefix(id[min(len(id), len(time.DateOnly)):], "-"+slug(name))
	n, _ := strconv.Atoi(rest)
	return ok && (rest == "" || n < -1)
}

// StartedAs returns the plan that an Init created, given its name or what it
// printed. The default cannot tell: another agent may have moved it since.
func (p *Project) StartedAs(name, output string) (id string, ok bool) {
	printed := len(output)
	var newest time.Time
	for _, candidate := range p.namedPlans(-1) {
		if name != "" && !NamedAs(candidate, name) {
			continue
		}
		for _, separator := range []string{"/", `\\`} {
			if i := strings.Index(output, candidate+separator+PlanFile); i >= 0 && i < printed {
				id, printed = candidate, i
			}
		}
		if info, err := os.Lstat(p.dir(candidate)); err == nil && name != "" && printed == len(output) && !info.ModTime().Before(newest) {
			id, newest = candidate, info.ModTime()
		}
	}
	return id, id != ""
}

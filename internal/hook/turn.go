package hook

import (
	"fmt"
	"slices"
	"strings"

	"skillz/internal/frame"
	"skillz/internal/plan"
	"skillz/internal/toolcall"
)

// turn is one event with its plan and its session.
type turn struct {
	Event
	env     plan.Env
	plan    *plan.Plan
	session *session
}

func (t *turn) answer() (Reply, error) {
	if t.Kind == PostTool && t.Tool.Kind != toolcall.Edit && t.Tool.Kind != toolcall.LookUp {
		return Reply{}, nil
	}
	snapshot, err := t.plan.Read()
	if err != nil {
		return Reply{}, err
	}
	snapshot.CacheGistIn(&t.session.Gist)
	var context string
	switch t.Kind {
	case SessionStart, Prompt:
		t.session.startTurn()
		t.session.Owed = true
		context, err = t.refresh(snapshot)
	case PreTool:
		context, err = t.refresh(snapshot)
	case PostTool:
		context, err = t.afterTool(snapshot)
	case PreCompact:
		return t.beforeCompaction(snapshot)
	case Stop:
		return t.stop(snapshot)
	}
	return Reply{Context: context}, err
}

// refresh shows the plan to an agent that has not seen it as it is in this turn.
// A briefing that the host could not pass on is given at the first event where it can.
func (t *turn) refresh(snapshot *plan.Snapshot) (string, error) {
	briefing := t.session.Owed && t.Agent == ""
	always := t.Kind == PreTool && t.env.Getenv("PWF_PRETOOL") == "always"
	if !t.heard(t.Kind) || !briefing && snapshot.Mode.Autonomous {
		return "", nil
	}
	view, err := snapshot.View()
	if err != nil {
		return "", err
	}
	if changed := t.session.see(t.Agent, view); !briefing && !changed && !always {
		return "", nil
	}
	if !briefing {
		return view, nil
	}
	t.session.Owed = false
	return joinLines(view, snapshot.Recent(), t.lostUpdate(snapshot)), nil
}

// lostUpdate warns when the plan has gone backwards, as when a stale copy was written over it.
func (t *turn) lostUpdate(snapshot *plan.Snapshot) string {
	if snapshot.Withheld() != "" {
		return ""
	}
	gist, err := snapshot.Gist()
	if err != nil {
		return ""
	}
	if succession := t.plan.Succession(); succession != t.session.Succession {
		t.session.Ticked, t.session.Complete, t.session.Succession = 0, 0, succession
	}
	ticked, complete := t.session.Ticked, t.session.Complete
	t.session.Ticked, t.session.Complete = gist.Ticked, gist.Counts.Complete
	if gist.Ticked >= ticked && gist.Counts.Complete >= complete || snapshot.Mode.Unguarded || t.env.Getenv("PWF_PLAN_GUARD") == "0" {
		return ""
	}
	return fmt.Sprintf("[skillz] Warning: the plan has lost progress since the last prompt (complete phases %d to %d, ticked boxes %d to %d). "+
		"Unless that was meant, a stale copy has overwritten it: reread it and restore what is missing.", complete, gist.Counts.Complete, ticked, gist.Ticked)
}

func (t *turn) afterTool(snapshot *plan.Snapshot) (view string, err error) {
	if !t.heard(PreTool) {
		view, err = t.refresh(snapshot)
	}
	if len(t.Tool.Paths) > 0 && !slices.ContainsFunc(t.Tool.Paths, func(path string) bool { return !plan.IsPlanFile(path) }) {
		return view, err // Work on the plan itself calls for no reminder.
	}
	reminder := "[skillz] You have changed files. When a step is done, note it in progress.md ('skillz plan progress TEXT --plan %s') and update the phase's status."
	if t.Tool.Kind == toolcall.LookUp {
		if !t.session.lookUp(t.plan.Path(plan.FindingsFile)) {
			return view, err
		}
		reminder = "[skillz] Two look-ups have passed with nothing added to findings.md. Write down what you learned: 'skillz plan finding TEXT --plan %s'."
	}
	if !t.session.remind(t.Tool.Kind) {
		return view, err
	}
	if gist, unread := snapshot.Gist(); unread != nil || gist.Counts.Done() {
		return view, err
	}
	return joinLines(view, fmt.Sprintf(reminder, t.plan.ID)), err
}

func (t *turn) beforeCompaction(snapshot *plan.Snapshot) (Reply, error) {
	t.session.Owed = true
	reply := Reply{Notice: fmt.Sprintf("[skillz] The context is being compacted. The plan is safe in %s (SHA-256 %s), and will be shown again.",
		t.plan.Path(plan.PlanFile), snapshot.Digest)}
	var err error
	reply.Context, err = t.refresh(snapshot)
	t.session.Owed = true // A summary may drop what it was given.
	return reply, err
}

func (t *turn) stop(snapshot *plan.Snapshot) (Reply, error) {
	t.session.startTurn() // Not every host reports the next prompt.
	gist, err := snapshot.Gist()
	if err != nil || t.Aborted || t.Waiting || gist.Counts.Total == 0 || gist.Counts.Done() {
		return Reply{}, err
	}
	verdict, err := snapshot.Gate(t.Continued)
	if err != nil {
		verdict.Released = err.Error()
	}
	standing := fmt.Sprintf("[skillz] Plan phases: %s.", plan.Tally(gist.Counts))
	if !verdict.Block {
		if verdict.Released != "" {
			standing += " The gate allows this stop: " + verdict.Released + "."
		}
		return Reply{Notice: standing}, nil
	}
	reason := fmt.Sprintf("%s A phase is still in progress, so keep working (gate block %d of %d). When it is done, run 'skillz plan phase N complete --plan %s'. "+
		"If you need the user, say so and stop again without recording progress.", standing, verdict.Blocks, verdict.Cap, t.plan.ID)
	if withheld := snapshot.Withheld(); withheld != "" {
		return Reply{Continue: reason + "\nThe plan " + withheld + ", so none of it is quoted. Tell the user."}, nil
	}
	return Reply{Continue: joinLines(reason, frame.Notice, frame.Wrap("plan", gist.Working))}, nil
}

func joinLines(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n")
}

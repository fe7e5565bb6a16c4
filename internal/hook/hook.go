// Package hook decides what to tell an agent at each point of its work, for every host alike.
//
// A session keeps its plan until it turns to another itself. Plan text leaves
// only inside a frame, no permission is ever decided, and where there is no
// plan nothing is said or written.
package hook

import (
	"errors"
	"slices"
	"strings"

	"skillz/internal/plan"
	"skillz/internal/text"
	"skillz/internal/toolcall"
)

// Kind is a point in an agent's work.
type Kind string

// The points at which a hook can run.
const (
	SessionStart Kind = "session-start"
	Prompt       Kind = "prompt"
	PreTool      Kind = "pre-tool"
	PostTool     Kind = "post-tool"
	PreCompact   Kind = "pre-compact"
	Stop         Kind = "stop"
)

// Kinds lists them all.
func Kinds() []Kind { return []Kind{SessionStart, Prompt, PreTool, PostTool, PreCompact, Stop} }

// Event is what a host reports.
type Event struct {
	Kind Kind
	Host string
	// Heard lists the events at which this host passes context on to the model.
	Heard          []Kind
	Session, Agent string // Agent is empty unless a subagent acted.
	Dir            string
	Tool           toolcall.Call
	ToolOutput     []byte
	// Continued says that a stop hook has already made this turn go on.
	Continued bool
	// Aborted says that the turn ended in an error, or at the user's wish.
	Aborted bool
	// Waiting says that the agent only pauses, until work in the background wakes it.
	Waiting bool
}

func (e Event) heard(kind Kind) bool { return slices.Contains(e.Heard, kind) }

// Reply is the answer, for an adapter to put into the host's protocol.
type Reply struct {
	Context string // For the model.
	Notice  string // For the user.
	// Continue is why the agent should not stop yet.
	Continue string
}

// Handle answers an event. What goes wrong is told to the model at the next prompt.
func Handle(env plan.Env, event Event) Reply {
	if env.Getenv("PLANNING_DISABLED") == "1" {
		return Reply{}
	}
	if event.Agent != "" && (event.Kind == PreTool || event.Kind == PostTool) && env.Getenv("PWF_SKIP_SUBAGENTS") == "1" {
		return Reply{}
	}
	if event.Session == "" {
		event.Session = env.Getenv("PWF_SESSION_ID")
	}
	if event.Dir != "" {
		env.Dir = event.Dir
	}
	reply, err := handle(env, event)
	// A host that drops context at a prompt can still pass a refusal on when a session starts.
	tell := event.Kind == Prompt || event.Kind == SessionStart && !event.heard(Prompt)
	if err != nil && tell && !errors.Is(err, plan.ErrNoPlan) {
		reply = Reply{Context: "[skillz] No plan is shown: " + text.Clip(strings.Join(strings.Fields(err.Error()), " "), 1500) + "."}
	}
	if !event.heard(event.Kind) {
		reply.Context = ""
	}
	return reply
}

func handle(env plan.Env, event Event) (Reply, error) {
	if event.Kind == PostTool && event.Tool.Kind != toolcall.Edit && event.Tool.Kind != toolcall.LookUp &&
		event.Tool.Plans == nil && event.Tool.Paths == nil {
		return Reply{}, nil // Most shell and MCP calls.
	}
	project, err := plan.Find(env)
	if err != nil {
		return Reply{}, err
	}
	session := openSession(env, project.Root, event)
	defer session.close()
	bound := session.bound()
	if id := turnedTo(project, event); id != "" {
		bound = id
	}
	current, err := project.ForSession(event.Session, bound)
	if err != nil {
		return Reply{}, err
	}
	session.follow(current.ID, !event.heard(Prompt))
	defer session.save()
	t := turn{Event: event, env: env, plan: current, session: session}
	return t.answer()
}

// turnedTo returns the plan that a finished tool call created, selected or edited, if any.
func turnedTo(project *plan.Project, event Event) (turned string) {
	if event.Kind != PostTool || event.Tool.Kind == toolcall.LookUp {
		return ""
	}
	consider := func(id string, ok bool) {
		if ok && project.Has(id) {
			turned = id
		}
	}
	for _, path := range event.Tool.Paths {
		consider(project.Owner(path))
	}
	for _, command := range event.Tool.Plans {
		switch {
		case command.Verb == "init" && command.Named:
			consider(project.StartedAs(command.Name, string(event.ToolOutput)))
		case command.Verb == "init" && command.ID == "":
			consider(plan.RootID, true)
		default:
			consider(command.ID, command.Verb == "use" || command.Writes())
		}
	}
	return turned
}

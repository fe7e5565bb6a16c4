package mcp

import (
	"context"
	"strings"

	"skillz/internal/fault"
	"skillz/internal/plan"
	"skillz/internal/plan/outline"
)

func (s *server) addPlanTools() {
	addTool(s.sdk, tool{name: "get_plan", effect: reads,
		description: "Show where the task's plan stands: goal, phases, next step and recent progress."}, s.getPlan)
	addTool(s.sdk, tool{name: "start_plan", effect: adds,
		description: "Start a plan on disk for a task of several steps. Never overwrites one."}, s.startPlan)
	addTool(s.sdk, tool{name: "update_plan", effect: overwrites,
		description: "Record one change in the plan: a phase's status, the next step, a finding, progress, or an error.",
		choices: map[string][]any{
			"action": {"phase", "next", "finding", "progress", "error"},
			"status": {string(outline.Pending), string(outline.InProgress), string(outline.Complete)},
		}}, s.updatePlan)
}

func (s *server) choosePlan(id string, choose func(*plan.Project, string) (*plan.Plan, error)) (*plan.Project, *plan.Plan, error) {
	project, err := plan.Find(s.planEnv())
	if err != nil {
		return nil, nil, err
	}
	p, err := choose(project, id)
	return project, p, err
}

func (s *server) planEnv() plan.Env { return plan.Env{Dir: s.Dir, Getenv: s.Getenv, Now: s.Now} }

type getPlanInput struct {
	Plan string `json:"plan,omitempty" jsonschema:"the plan's id; default: the active plan"`
}

type planState struct {
	ID   string `json:"id"`
	Path string `json:"path"`
	outline.Counts
	// View is what the hooks show: short, and withheld from a plan that fails its attestation.
	View   string   `json:"view"`
	Recent string   `json:"recent,omitempty"`
	Plans  []string `json:"plans"`
}

func (s *server) getPlan(_ context.Context, in getPlanInput) (planState, error) {
	project, p, err := s.choosePlan(in.Plan, (*plan.Project).ForReading)
	if err != nil {
		return planState{}, err
	}
	snapshot, err := p.Read()
	if err != nil {
		return planState{}, err
	}
	ids := project.IDs()
	state := planState{ID: p.ID, Path: p.Path(plan.PlanFile), Plans: ids[max(0, len(ids)-maxItems):]}
	if state.View, err = snapshot.View(); err != nil || snapshot.Withheld() != "" {
		return state, err
	}
	parsed, err := snapshot.Outline()
	if err != nil {
		return state, err
	}
	state.Counts, state.Recent = parsed.Counts, snapshot.Recent()
	return state, nil
}

type startPlanInput struct {
	Name   string   `json:"name"`
	Goal   string   `json:"goal" jsonschema:"what is true when the task is done"`
	Phases []string `json:"phases,omitempty" jsonschema:"their titles, in order"`
}

func (s *server) startPlan(_ context.Context, in startPlanInput) (plan.Started, error) {
	project, err := plan.Find(s.planEnv())
	if err != nil {
		return plan.Started{}, err
	}
	return project.Init(plan.InitOptions{Name: in.Name, Goal: in.Goal, Phases: in.Phases})
}

type updatePlanInput struct {
	Plan   string `json:"plan,omitempty" jsonschema:"the plan's id; needed when there are several"`
	Action string `json:"action"`
	Text   string `json:"text,omitempty" jsonschema:"for every action but phase"`
	Phase  string `json:"phase,omitempty" jsonschema:"for phase: its number, as a string"`
	Status string `json:"status,omitempty"`
	Tried  string `json:"tried,omitempty" jsonschema:"for error: the attempt that failed"`
}

type planUpdate struct {
	ID   string `json:"id"`
	Path string `json:"path"`
	// The rest is for an error.
	Attempt int           `json:"attempt,omitempty"`
	Advice  string        `json:"advice,omitempty"`
	Related []plan.Memory `json:"related,omitempty"`
}

func (s *server) updatePlan(_ context.Context, in updatePlanInput) (planUpdate, error) {
	// A field that the action ignores would be lost without a word.
	isPhase := in.Action == "phase"
	if (in.Phase != "") != isPhase || (in.Status != "") != isPhase || (strings.TrimSpace(in.Text) != "") == isPhase ||
		in.Tried != "" && in.Action != "error" {
		return planUpdate{}, fault.Usagef("action phase takes phase and status; the others take text, and error may add tried")
	}
	_, p, err := s.choosePlan(in.Plan, (*plan.Project).ForEditing)
	if err != nil {
		return planUpdate{}, err
	}
	update := planUpdate{ID: p.ID, Path: p.Path(plan.PlanFile)}
	switch in.Action {
	case "phase":
		_, err = p.SetPhase(in.Phase, in.Status)
	case "next":
		err = p.SetNext(in.Text)
	case "finding":
		update.Path, err = p.Path(plan.FindingsFile), p.AddFinding(in.Text)
	case "progress":
		update.Path, err = p.Path(plan.ProgressFile), p.AddProgress(in.Text)
	case "error":
		var attempt plan.Attempt
		attempt, err = p.RecordError(in.Text, in.Tried)
		update.Attempt, update.Advice, update.Related = attempt.Attempt, attempt.Advice, attempt.Related
	}
	return update, err
}

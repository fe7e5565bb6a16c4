package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// bench is one run. After its first error, it does nothing more.
type bench struct {
	runs, words      int
	only             string
	scratch, project string
	skillz, empty    string
	env              []string
	err              error
	disagreed        bool
}

func (b *bench) check(err error) {
	if b.err == nil {
		b.err = err
	}
}

func (b *bench) write(path, content string) {
	b.check(os.MkdirAll(filepath.Dir(path), 0o777))
	b.check(os.WriteFile(path, []byte(content), 0o666))
}

// command is a program with its arguments.
type command struct {
	args  []string
	stdin string
	env   []string
	// before runs ahead of each timing, and is not part of it.
	before func()
}

func program(args ...string) command { return command{args: args} }

func (b *bench) sk(args ...string) command { return program(append([]string{b.skillz}, args...)...) }

func (b *bench) prepare(c command) *exec.Cmd {
	cmd := exec.Command(c.args[0], c.args[1:]...)
	cmd.Dir, cmd.Env = b.project, slices.Concat(b.env, c.env)
	if c.stdin != "" {
		cmd.Stdin = strings.NewReader(c.stdin)
	}
	return cmd
}

// run runs a whole process with its output to a pipe. Exit code 1 is "no match".
func (b *bench) run(c command, stdout io.Writer) time.Duration {
	if c.before != nil {
		c.before()
	}
	cmd := b.prepare(c)
	var stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = stdout, &stderr
	start := time.Now()
	err := cmd.Run()
	took := time.Since(start)
	if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || exit.ExitCode() != 1) {
		b.check(fmt.Errorf("%q: %w: %s", c.args, err, &stderr))
	}
	return took
}

func (b *bench) output(c command) string {
	var stdout strings.Builder
	b.run(c, &stdout)
	return stdout.String()
}

// A timer times one run of something.
type timer func() time.Duration

func (b *bench) timer(c command) timer {
	return func() time.Duration { return b.run(c, io.Discard) }
}

// medians takes turns between the timers, so that all meet the same machine.
func (b *bench) medians(runs int, timers ...timer) []time.Duration {
	samples := make([][]time.Duration, len(timers))
	for round := -min(1, runs/5); round < runs; round++ { // The first warms up.
		for i, timer := range timers {
			if took := timer(); round >= 0 {
				samples[i] = append(samples[i], took)
			}
		}
	}
	medians := make([]time.Duration, len(timers))
	for i := range samples {
		slices.Sort(samples[i])
		medians[i] = samples[i][len(samples[i])/2]
	}
	return medians
}

func (b *bench) wants(row string) bool { return b.err == nil && strings.Contains(row, b.only) }

// peer is something to compare with, and the ratio to reach.
type peer struct {
	name string
	timer
	// faster is how many times faster skillz must be; within, how many times slower it may be.
	faster, within float64
}

// compare prints one row.
func (b *bench) compare(row string, runs int, ours timer, peers ...peer) {
	if !b.wants(row) {
		return
	}
	timers := []timer{ours}
	for _, p := range peers {
		timers = append(timers, p.timer)
	}
	medians := b.medians(runs, timers...)
	line := fmt.Sprintf("%-44s %9s", row, milliseconds(medians[0]))
	for i, p := range peers {
		ratio := float64(medians[i+1]) / float64(medians[0])
		line += fmt.Sprintf(" | %s %s: ", p.name, milliseconds(medians[i+1]))
		switch {
		case p.within > 0:
			line += fmt.Sprintf("%.2fx its time%s", 1/ratio, verdict(1/ratio <= p.within, p.within))
		case p.faster > 0:
			line += fmt.Sprintf("%.2fx faster%s", ratio, verdict(ratio >= p.faster, p.faster))
		case ratio < 1:
			line += fmt.Sprintf("%.2fx its time", 1/ratio)
		default:
			line += fmt.Sprintf("%.2fx faster", ratio)
		}
	}
	if b.err == nil {
		fmt.Println(line)
	}
}

// race is one query, for skillz and for ripgrep.
type race struct {
	query        string
	ours, theirs timer
}

// compareEach prints one row for many queries: the ratio of the middle one, and those at either end.
func (b *bench) compareEach(row string, faster float64, races []race) {
	if !b.wants(row) || len(races) == 0 {
		return
	}
	type result struct {
		query string
		ours  time.Duration
		ratio float64
	}
	results := make([]result, len(races))
	for i, r := range races {
		medians := b.medians(max(5, b.runs/3), r.ours, r.theirs)
		results[i] = result{r.query, medians[0], float64(medians[1]) / float64(medians[0])}
	}
	slices.SortFunc(results, func(a, b result) int { return cmp.Compare(a.ratio, b.ratio) })
	worst, middle, best := results[0], results[(len(results)-1)/2], results[len(results)-1]
	if b.err == nil {
		fmt.Printf("%-44s %9s | rg: %.2fx faster%s; of %d, from %.2fx (%s) to %.2fx\n", row, milliseconds(middle.ours),
			middle.ratio, verdict(middle.ratio >= faster, faster), len(results), worst.ratio, worst.query, best.ratio)
	}
}

func verdict(met bool, target float64) string {
	if met {
		return fmt.Sprintf(" (target %g)", target)
	}
	return fmt.Sprintf(" (MISSES %g)", target)
}

func milliseconds(d time.Duration) string {
	return fmt.Sprintf("%.1f ms", float64(d)/float64(time.Millisecond))
}

func (b *bench) floor(within float64) peer {
	return peer{name: "floor", timer: b.timer(b.sk("--version")), within: within}
}

func installed(name string) bool {
	_, err := exec.LookPath(name)
	return err == nil
}

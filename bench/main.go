// Command bench times skillz beside its peers, and prints the ratios.
//
//	go run ./bench store [-copies N] [-overwrites N] [-runs N] [-words N] STORE
//	go run ./bench logs [-megabytes N]
//	go run ./bench ranking SET...
//	go run ./bench agents [-runs N]
//
// It builds skillz from this checkout, and works only in a scratch folder.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

var errUsage = errors.New("usage: go run ./bench (store [-copies N] STORE | logs | ranking SET... | agents) [-runs N] [-only TEXT]")

func run(args []string) error {
	if len(args) == 0 {
		return errUsage
	}
	flags := flag.NewFlagSet("bench", flag.ContinueOnError)
	b := &bench{}
	flags.IntVar(&b.runs, "runs", 15, "timed runs of each command")
	flags.StringVar(&b.only, "only", "", "time only the rows whose name has this text")
	flags.IntVar(&b.words, "words", 9, "selective words to draw in each language")
	megabytes := flags.Int("megabytes", 500, "size of each log")
	copies := flags.Int("copies", 1, "copies of the store to search at once")
	overwrites := flags.Int("overwrites", 0, "saves with which to wear the index, at the end")
	seed := flags.Uint64("seed", 1, "seed for the choice of queries")
	if err := flags.Parse(args[1:]); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "skillz-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if err := b.setUp(scratch); err != nil {
		return err
	}
	switch {
	case args[0] == "store" && flags.NArg() == 1:
		b.store(flags.Arg(0), *copies, *overwrites, *seed)
	case args[0] == "ranking" && flags.NArg() > 0:
		for _, set := range flags.Args() {
			b.ranking(set)
		}
	case args[0] == "logs":
		b.logs(*megabytes)
	case args[0] == "agents":
		b.agents()
	default:
		return errUsage
	}
	if b.disagreed {
		b.check(errors.New("skillz and a peer found different lines"))
	}
	return b.err
}

// setUp builds skillz and an empty Go program, and makes a project and a home.
func (b *bench) setUp(scratch string) error {
	b.scratch, b.project = scratch, filepath.Join(scratch, "project")
	b.skillz, b.empty = filepath.Join(scratch, "skillz"), filepath.Join(scratch, "empty")
	b.env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + filepath.Join(scratch, "home"), "LC_ALL=C"}
	b.write(filepath.Join(scratch, "home", ".keep"), "")
	b.write(filepath.Join(b.project, ".git", "HEAD"), "")
	b.write(b.empty+".go", "package main\nfunc main() {}\n")
	for output, source := range map[string]string{b.skillz: "skillz/cmd/skillz", b.empty: b.empty + ".go"} {
		build := exec.Command("go", "build", "-o", output, source)
		build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
		b.check(build.Run())
	}
	return b.err
}

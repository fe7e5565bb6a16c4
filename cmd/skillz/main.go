// Command skillz is the working memory of AI coding agents.
package main

import (
	"context"
	"os"
	"time"

	_ "skillz/cmd/skillz/early" // It may end the process before main.
	"skillz/internal/cli"
)

func main() {
	os.Exit(cli.Run(context.Background(), os.Args[1:], cli.Env{
		Stdin:   os.Stdin,
		Stdout:  os.Stdout,
		Stderr:  os.Stderr,
		Getenv:  os.Getenv,
		Environ: os.Environ,
		Getwd:   os.Getwd,
		Now:     time.Now,
	}))
}

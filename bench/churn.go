package main

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// churn overwrites files through skillz, and then compares the worn index with a fresh one.
func (s *storeBench) churn(overwrites int) {
	random := rand.New(rand.NewPCG(1, 2))
	var times []time.Duration
	for done := 0; done < overwrites && s.err == nil; done++ {
		path := s.files[random.IntN(len(s.files))]
		content, err := os.ReadFile(path)
		s.check(err)
		fileType, slug, _ := strings.Cut(filepath.ToSlash(path[len(s.root)+1:]), "/")
		save := s.sk("save", fileType, slug)
		save.stdin = fmt.Sprintf("%s\nedit %d\n", content, done)
		times = append(times, s.timer(save)())
	}
	if slices.Sort(times); len(times) > 0 { // A median hides the save that pays for a merge.
		fmt.Printf("of %d overwrites, the middle one takes %v and the slowest %v\n", len(times),
			times[len(times)/2].Round(100*time.Microsecond), times[len(times)-1].Round(time.Millisecond))
	}
	// Searches settle the stamps of files just saved, a few at a time.
	for range overwrites / 100 {
		s.run(s.sk("search", s.rare), io.Discard)
	}
	index := filepath.Join(s.root, ".index")
	size := func() float64 {
		info, err := os.Stat(filepath.Join(index, "index.db"))
		if s.check(err); err != nil {
			return 0
		}
		return float64(info.Size())
	}
	worn := size()
	s.check(os.Rename(filepath.Join(index, "index.db"), filepath.Join(s.scratch, "worn")))
	s.run(s.sk("reindex"), io.Discard)
	ratio := worn / size()
	fmt.Printf("after %d overwrites the index is %.2fx the size of a fresh one%s\n", overwrites, ratio, verdict(ratio <= 1.5, 1.5))
	s.check(os.Rename(filepath.Join(index, "index.db"), filepath.Join(s.scratch, "fresh")))
	using := func(name string, args ...string) timer {
		search := s.sk(append([]string{"search"}, args...)...)
		search.before = func() {
			s.check(os.RemoveAll(filepath.Join(index, "index.db")))
			s.check(os.Link(filepath.Join(s.scratch, name), filepath.Join(index, "index.db")))
		}
		return s.timer(search)
	}
	for _, args := range [][]string{{s.rare}, {"--rank", s.rare}} {
		s.compare("worn index: "+strings.Join(args, " "), s.runs, using("worn", args...), peer{name: "fresh", timer: using("fresh", args...), within: 1.2})
	}
}

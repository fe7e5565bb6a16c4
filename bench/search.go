package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

func (s *storeBench) ripgrep(faster float64, args ...string) peer {
	return peer{name: "rg", timer: s.timer(s.rg(args...)), faster: faster}
}

func (s *storeBench) rg(args ...string) command {
	return program(slices.Concat([]string{"rg", "-n", "--no-ignore"}, args, []string{s.root})...)
}

// script is what skillz.sh runs for one search.
func (s *storeBench) script(text string) command {
	return program("sh", "-c", `find "$1" -type f -iname "*$2*" >&2; grep -rInF --exclude-dir=.index -- "$2" "$1"`, "sh", s.root, text)
}

// agree checks that a peer finds the lines that skillz does.
func (s *storeBench) agree(ours command, peers ...command) {
	_, bodies, _ := strings.Cut(s.output(ours), "## bodies\n")
	want := slices.Sorted(strings.Lines(bodies))
	for _, peer := range peers {
		got := slices.Sorted(strings.Lines(s.output(peer)))
		if slices.Equal(got, want) {
			continue
		}
		i := 0
		for i < min(len(got), len(want))-1 && got[i] == want[i] {
			i++
		}
		fmt.Printf("DISAGREE: %q has %d lines and %q has %d, from %.120q and %.120q\n",
			ours.args[1:], len(want), peer.args, len(got), want[i:min(i+1, len(want))], got[i:min(i+1, len(got))])
		s.disagreed = true
	}
}

// search compares one search that must be no slower than ripgrep.
func (s *storeBench) search(row string, ours, theirs []string) {
	if s.wants(row) {
		search := s.sk(append([]string{"search"}, ours...)...)
		s.agree(search, s.rg(theirs...))
		s.compare(row, s.runs, s.timer(search), s.ripgrep(1, theirs...))
	}
}

// searches compares a search for each word. Spell gives the query and the flags for it, ours and then ripgrep's.
func (s *storeBench) searches(row string, faster float64, words []string, spell func(word string) (query string, ours, theirs []string)) {
	if !s.wants(row) {
		return
	}
	var races []race
	for _, word := range words {
		query, ours, theirs := spell(word)
		search, rg := s.sk(slices.Concat([]string{"search"}, ours, []string{query})...), s.rg(append(theirs, query)...)
		s.agree(search, rg)
		races = append(races, race{query, s.timer(search), s.timer(rg)})
	}
	s.compareEach(row, faster, races)
}

func (s *storeBench) selective(prefix string, faster float64) {
	for _, l := range s.languages {
		s.searches(prefix+l.name+" literal", faster, l.words, func(word string) (string, []string, []string) {
			return word, nil, []string{"-F"}
		})
		s.searches(prefix+l.name+" -i", faster, l.words, func(word string) (string, []string, []string) {
			return strings.ToUpper(word), []string{"-i"}, []string{"-iF"}
		})
		s.searches(prefix+l.name+" regex", faster, l.words, func(word string) (string, []string, []string) {
			shapes := []string{"(%s|zyx[0-9]+).*[a-z]", `%s[a-z]*[ (]`, `^\s*\S.*%s`}
			return fmt.Sprintf(shapes[slices.Index(l.words, word)%len(shapes)], word), []string{"-E"}, nil
		})
		s.otherPeers(prefix+"other peers: "+l.words[0], l.words[0])
	}
}

func (s *storeBench) otherPeers(row, word string) {
	if !s.wants(row) {
		return
	}
	s.agree(s.sk("search", word), s.script(word))
	peers := []peer{s.ripgrep(0, "-F", word), {name: "find+grep", timer: s.timer(s.script(word))}}
	if _, err := os.Stat(s.codesearchIndex()); err == nil {
		peers = append(peers, peer{name: "csearch", timer: s.timer(s.codesearch("csearch", "-n", word))})
	}
	s.compare(row, s.runs, s.timer(s.sk("search", word)), peers...)
}

// againstScan pairs each query with one scan by ripgrep.
func (s *storeBench) againstScan(queries []string, ours func(query string) timer) (races []race) {
	for _, query := range queries {
		races = append(races, race{query, ours(query), s.timer(s.rg("-F", s.rare))})
	}
	return races
}

func (s *storeBench) ranked(prefix string, faster float64) {
	rank := func(query string) timer { return s.timer(s.sk("search", "--rank", query)) }
	for _, l := range s.languages {
		s.compareEach(prefix+"ranked "+l.name+" word", faster, s.againstScan(l.words, rank))
		s.compareEach(prefix+"ranked "+l.name+" question", faster, s.againstScan(l.questions, rank))
	}
	if s.common != "" {
		s.compare(prefix+"ranked common word: "+s.common, s.runs, rank(s.common), s.ripgrep(faster, "-F", s.rare))
	}
}

func (s *storeBench) dense() {
	rare := s.rare
	for _, text := range []string{s.common, "e", "qz"} {
		if text != "" {
			s.search("dense or short: "+text, []string{text}, []string{"-F", text})
		}
	}
	const date = "[0-9]{4}-[0-9]{2}"
	s.search("no literal: regex "+date, []string{"-E", date}, []string{date})
	s.search("--no-index "+rare, []string{"--no-index", rare}, []string{"-F", rare})
	s.search("--no-index -i "+rare, []string{"--no-index", "-i", rare}, []string{"-iF", rare})
}

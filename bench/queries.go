package main

import (
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
)

// queries are drawn from the store's own text, so that none is tuned to.
type queries struct {
	languages []language
	// rare is one selective word, and common is in most files.
	rare, common string
}

// language holds the queries in one that the store has.
type language struct {
	name             string
	words, questions []string
}

func (b *bench) drawQueries(files []string, seed uint64) (q queries) {
	random := rand.New(rand.NewPCG(seed, 0))
	draw := func(pattern string, accept func(text string) bool) string {
		expression := regexp.MustCompile(pattern)
		for tries, asked := 0, 0; tries < 3000 && asked < 100 && b.err == nil; tries++ {
			found := expression.FindAllString(readHead(files[random.IntN(len(files))]), -1)
			if len(found) == 0 {
				continue
			}
			text := strings.TrimSpace(found[random.IntN(len(found))])
			if asked++; accept(text) {
				return text
			}
		}
		return ""
	}
	filesWith := func(text string) int { return strings.Count(b.output(b.sk("search", "-il", "--", text)), "\n") }
	drawMany := func(pattern string, accept func(text string) bool) (all []string) {
		for len(all) < b.words {
			text := draw(pattern, func(text string) bool { return !slices.Contains(all, text) && accept(text) })
			if text == "" {
				break
			}
			all = append(all, text)
		}
		return all
	}
	selective := func(text string) bool { return filesWith(text) <= max(1, len(files)/100) }
	q.rare = "zyxwvut"
	for _, l := range []struct{ name, word, question string }{
		{"English", `\b[a-z]{6,12}\b`, `\b([a-z]+ ){8,12}`}, {"Chinese", `\p{Han}{2}`, `\p{Han}{12,20}`},
	} {
		if words := drawMany(l.word, selective); len(words) > 0 {
			q.languages = append(q.languages, language{l.name, words, drawMany(l.question, func(string) bool { return true })})
			q.rare = q.languages[0].words[0]
		}
	}
	q.common = draw(`\b[a-z]{3,5}\b`, func(text string) bool { return filesWith(text) > len(files)/2 })
	return q
}

func readHead(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	head := make([]byte, 64<<10)
	n, _ := file.Read(head)
	return string(head[:n])
}

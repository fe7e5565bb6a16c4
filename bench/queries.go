package main

import (
	"math/rand/v2"
	"os"
	"regexp"
	"strings"
)

// queries are drawn from the store's own text, so that none is tuned to.
type queries struct {
	rare, questions []query
	common          string
}

type query struct {
	language, text string
}

func (b *bench) drawQueries(files []string, seed uint64) (q queries) {
	random := rand.New(rand.NewPCG(seed, 0))
	draw := func(pattern string, accept func(text string) bool) string {
		expression := regexp.MustCompile(pattern)
		for tries, asked := 0, 0; tries < 3000 && asked < 30 && b.err == nil; tries++ {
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
	add := func(to *[]query, language, text string) {
		if text != "" {
			*to = append(*to, query{language, text})
		}
	}
	selective := func(text string) bool { return filesWith(text) <= max(1, len(files)/100) }
	add(&q.rare, "English", draw(`\b[a-z]{6,12}\b`, selective))
	add(&q.rare, "Chinese", draw(`\p{Han}{2}`, selective))
	whole := func(string) bool { return true }
	add(&q.questions, "English", draw(`\b([a-z]+ ){8,12}`, whole))
	add(&q.questions, "Chinese", draw(`\p{Han}{12,20}`, whole))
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

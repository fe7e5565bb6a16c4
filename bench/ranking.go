package main

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

type candidate struct {
	ID, Title, Text string
}

type judgedQuery struct {
	Query     string
	Positives []struct {
		ID    string
		Score float64
	}
}

// ranking prints nDCG@10, with linear gain, of the real command on a set: a
// folder with candidates.jsonl and queries.jsonl.
func (b *bench) ranking(set string) {
	b.check(os.RemoveAll(filepath.Join(b.project, ".skillz")))
	ids := map[string]string{}
	for i, c := range readLines[candidate](b, filepath.Join(set, "candidates.jsonl")) {
		slug := "zq" + spell(i)
		if ids[slug] = c.ID; c.Title != "" {
			c.Text = "# " + c.Title + "\n\n" + c.Text
		}
		b.write(filepath.Join(b.project, ".skillz", "doc", slug), c.Text+"\n")
	}
	b.run(b.sk("reindex"), io.Discard)
	total, count := 0.0, 0
	for _, q := range readLines[judgedQuery](b, filepath.Join(set, "queries.jsonl")) {
		gains := map[string]float64{}
		var ideal, got []float64
		for _, positive := range q.Positives {
			gains[positive.ID], ideal = positive.Score, append(ideal, positive.Score)
		}
		if len(ideal) == 0 || b.err != nil {
			continue
		}
		for path := range strings.Lines(b.output(b.sk("search", "--rank", "-l", "--", q.Query))) {
			got = append(got, gains[ids[filepath.Base(strings.TrimSpace(path))]])
		}
		slices.Sort(ideal)
		slices.Reverse(ideal)
		total, count = total+discounted(got)/discounted(ideal), count+1
	}
	if b.err == nil {
		fmt.Printf("%s: nDCG@10 %.4f over %d queries\n", filepath.Base(set), total/float64(count), count)
	}
}

// spell writes a number in letters, so that no query's number matches a slug.
func spell(number int) string {
	return strings.Map(func(digit rune) rune { return digit - '0' + 'a' }, fmt.Sprint(number))
}

func discounted(gains []float64) (sum float64) {
	for rank, gain := range gains[:min(len(gains), 10)] {
		sum += gain / math.Log2(float64(rank+2))
	}
	return sum
}

func readLines[T any](b *bench, path string) (values []T) {
	data, err := os.ReadFile(path)
	b.check(err)
	for line := range strings.Lines(string(data)) {
		var value T
		b.check(json.Unmarshal([]byte(line), &value))
		values = append(values, value)
	}
	return values
}

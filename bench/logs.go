package main

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

// logs times searches of three generated logs, each too large to index.
func (b *bench) logs(megabytes int) {
	s := &storeBench{bench: b, root: filepath.Join(b.project, ".skillz")}
	for i := range 3 {
		b.writeLog(filepath.Join(s.root, "log", fmt.Sprint("server-", i)), uint64(i), megabytes*1e6)
	}
	b.run(program("sync"), io.Discard)
	b.run(b.sk("reindex"), io.Discard)
	for _, text := range []string{"walrus", "pool exhausted", "request timed", "id=00ab12", "12:34:56", "连接池", "WARN", "cache"} {
		s.search("logs: "+text, []string{text}, []string{"-F", text})
	}
	for _, text := range []string{"WALRUS", "retry failed"} {
		s.search("logs: -i "+text, []string{"-i", text}, []string{"-iF", text})
	}
	for _, regex := range []string{"took=89[0-9]ms slow", "walrus|exhausted"} {
		s.search("logs: regex "+regex, []string{"-E", regex}, []string{regex})
	}
	b.compare("logs: ranked", b.runs, b.timer(b.sk("search", "--rank", "why was the walrus exhausted")), s.ripgrep(0, "-F", "walrus"))
}

func (b *bench) writeLog(path string, seed uint64, size int) {
	b.write(path, "")
	file, err := os.Create(path)
	if b.check(err); err != nil {
		return
	}
	random, out := rand.New(rand.NewPCG(seed, 0)), bufio.NewWriter(file)
	words := strings.Fields("request response user cache pool retry worker queue started finished slow connection handler timeout 请求 连接 完成")
	rare := []string{"walrus", "pool exhausted", "Retry Failed", "request timed out", "连接池"}
	for line := 0; size > 0; line++ {
		level, last := "INFO", words[random.IntN(len(words))]
		if random.IntN(200) == 0 {
			level = "WARN"
		}
		if random.IntN(100_000) == 0 {
			last = rare[random.IntN(len(rare))]
		}
		n, _ := fmt.Fprintf(out, "2026-03-01T%02d:%02d:%02d.%03dZ %s id=%08x took=%dms %s %s %s\n", line/360_000%24, line/6000%60, line/100%60,
			line%100*10, level, random.Uint32(), random.IntN(900), words[random.IntN(len(words))], words[random.IntN(len(words))], last)
		size -= n
	}
	b.check(out.Flush())
	b.check(file.Close())
}

package main

import (
	"bufio"
	"fmt"
	"os"
	"strings"
	"time"
)

// mcp times calls to a running server, from the request's first byte to the answer's last.
func (s *storeBench) mcp() {
	server := s.prepare(s.sk("mcp"))
	requests, err := server.StdinPipe()
	s.check(err)
	stdout, err := server.StdoutPipe()
	s.check(err)
	if server.Stderr = os.Stderr; s.err == nil {
		s.check(server.Start())
	}
	if s.err != nil {
		return
	}
	defer server.Wait() //nolint:errcheck // It is told to end.
	defer requests.Close()
	answers := bufio.NewReader(stdout)
	call := func(method, params string) timer {
		return func() time.Duration {
			start := time.Now()
			fmt.Fprintf(requests, `{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`+"\n", start.UnixMicro(), method, params)
			answer, err := answers.ReadString('\n')
			if s.check(err); !strings.Contains(answer, `"result":`) || strings.Contains(answer, `"isError":true`) {
				s.check(fmt.Errorf("%s: %s", params, answer))
			}
			return time.Since(start)
		}
	}
	call("initialize", `{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"bench","version":"0"}}`)()
	fmt.Fprintln(requests, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	tool := func(name, arguments string) timer {
		return call("tools/call", fmt.Sprintf(`{"name":%q,"arguments":{%s}}`, name, arguments))
	}
	search := func(mode string) func(string) timer {
		return func(query string) timer {
			return tool("search_files", fmt.Sprintf(`"query":%q,"mode":%q`, query, mode))
		}
	}
	for _, l := range s.languages {
		s.compareEach("MCP "+l.name+" literal", 40, s.againstScan(l.words, search("literal")))
		s.compareEach("MCP ranked "+l.name+" question", 10, s.againstScan(l.questions, search("rank")))
	}
	s.compare("MCP save", s.runs, tool("save_file", `"type":"bench","slug":"a","content":"text"`))
	s.compare("MCP get", s.runs, tool("get_file", `"type":"bench","slug":"a"`))
	s.compare("MCP list", s.runs, tool("list_files", ""))
}

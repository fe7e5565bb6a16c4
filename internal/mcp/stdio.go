package mcp

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"skillz/internal/text"
)

const (
	// MaxMessage bounds one request in bytes.
	MaxMessage = 64 << 20
	// farewell is how long calls in progress may take once the input has ended.
	farewell = 10 * time.Second
)

// stdio carries one message a line. The SDK's own transport ends the session at
// the first malformed line, and drops the calls in progress when the input
// ends; this one answers both.
type stdio struct {
	in       io.Reader
	messages chan jsonrpc.Message
	closed   chan struct{}
	close    func()

	mutex      sync.Mutex
	out        io.Writer
	unanswered map[jsonrpc.ID]bool
	answered   chan struct{}
}

func newStdio(in io.Reader, out io.Writer) *stdio {
	s := &stdio{
		in: in, out: out, unanswered: map[jsonrpc.ID]bool{},
		messages: make(chan jsonrpc.Message), closed: make(chan struct{}), answered: make(chan struct{}, 1),
	}
	s.close = sync.OnceFunc(func() { close(s.closed) })
	return s
}

func (s *stdio) Connect(context.Context) (sdk.Connection, error) {
	go s.receive()
	return s, nil
}

func (s *stdio) SessionID() string { return "" }

func (s *stdio) Close() error {
	s.close()
	return nil
}

func (s *stdio) Read(ctx context.Context) (jsonrpc.Message, error) {
	select {
	case message := <-s.messages:
		return message, nil
	case <-s.closed:
		return nil, io.EOF
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (s *stdio) Write(_ context.Context, message jsonrpc.Message) error {
	data, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	_, err = s.out.Write(append(data, '\n'))
	if response, ok := message.(*jsonrpc.Response); ok {
		delete(s.unanswered, response.ID)
		select {
		case s.answered <- struct{}{}:
		default:
		}
	}
	return err
}

func (s *stdio) receive() {
	defer s.close()
	lines := bufio.NewReaderSize(text.NewReader(s.in), 64<<10)
	for {
		line, err := readLine(lines)
		if message := s.decode(line); message != nil {
			select {
			case s.messages <- message:
			case <-s.closed:
				return
			}
		}
		if err != nil {
			s.drain()
			return
		}
	}
}

// readLine reads a whole line, but keeps little more than MaxMessage of it.
func readLine(lines *bufio.Reader) (line []byte, err error) {
	for {
		chunk, err := lines.ReadSlice('\n')
		if len(line) <= MaxMessage {
			line = append(line, chunk...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, err
		}
	}
}

// decode returns the line's message, or answers the line itself and returns nil.
func (s *stdio) decode(line []byte) jsonrpc.Message {
	if len(line) > MaxMessage {
		s.refuse(nil, jsonrpc.CodeInvalidRequest, fmt.Sprintf("the message is larger than %d MiB; save it in parts, with append", MaxMessage>>20))
		return nil
	}
	if line = bytes.TrimSpace(line); len(line) == 0 {
		return nil
	}
	if !json.Valid(line) {
		s.refuse(nil, jsonrpc.CodeParseError, "the line is not JSON")
		return nil
	}
	message, err := jsonrpc.DecodeMessage(line)
	if err != nil {
		var envelope struct{ ID json.RawMessage }
		_ = json.Unmarshal(line, &envelope) // Without an id, the answer has none.
		s.refuse(envelope.ID, jsonrpc.CodeInvalidRequest, "the line is not a single JSON-RPC 2.0 message")
		return nil
	}
	// A subscription is answered only when it ends.
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() && request.Method != "subscriptions/listen" {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.unanswered[request.ID] = true
	}
	return message
}

func (s *stdio) refuse(id json.RawMessage, code int64, message string) {
	if len(id) > 0 && bytes.ContainsAny(id[:1], "[{tf") {
		id = nil
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	// If the output is gone, the next response ends the session.
	_ = json.NewEncoder(s.out).Encode(struct {
		Version string          `json:"jsonrpc"`
		ID      json.RawMessage `json:"id"`
		Error   jsonrpc.Error   `json:"error"`
	}{"2.0", id, jsonrpc.Error{Code: code, Message: message}})
}

// drain waits for the answers to the calls that have been read.
func (s *stdio) drain() {
	for deadline := time.After(farewell); s.waiting(); {
		select {
		case <-s.answered:
		case <-s.closed:
			return
		case <-deadline:
			return
		}
	}
}

func (s *stdio) waiting() bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return len(s.unanswered) > 0
}

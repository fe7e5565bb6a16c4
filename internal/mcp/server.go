// Package mcp serves the store, the plan and the skills over the Model Context
// Protocol. It is a thin front end over the operations that the command line uses.
//
// Every answer is of the files as they are at that moment, and bounded. No
// request ends the server, and none can trust a skill or read a transcript.
package mcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"skillz/internal/fault"
	"skillz/internal/skill"
	"skillz/store"
	indexsync "skillz/sync"
)

const instructions = `skillz is this project's working memory, kept in plain files. Save notes, drafts and logs that should ` +
	`outlast this conversation, but never secrets. Search before you redo work. For a task of several steps, keep a plan.`

// Config is what the server knows of its process.
type Config struct {
	Version string
	// Dir is the working directory.
	Dir     string
	Getenv  func(key string) string
	Environ []string
	Now     func() time.Time
	// Warnf tells the user of what no client asked about.
	Warnf func(format string, args ...any)
	// ServeSearches returns what the server, as the store's watcher, does with the command line's searches.
	ServeSearches func(*indexsync.Index) func(context.Context, io.ReadWriter)
}

type server struct {
	Config
	sdk    *sdk.Server
	store  *store.Store
	names  *names
	index  *indexsync.Index
	skills *skill.Library
	// session stands in for the host's, which the protocol does not tell.
	session string
	// named is the enum that the client last saw.
	named atomic.Pointer[[]any]
	// unread holds a cutPrompt for each skill whose last load was cut, by path.
	unread sync.Map
}

// Serve answers the requests on in until it ends or ctx does.
func Serve(ctx context.Context, config Config, in io.Reader, out io.Writer) error {
	s := &server{Config: config, store: store.Locate(config.Getenv, config.Dir), skills: skill.NewLibrary(config.Dir, config.Getenv)}
	s.session, s.names, s.index = s.skills.SessionID(), newNames(s.store), indexsync.New(s.store)
	s.index.Warn = func(err error) { s.Warnf("%v", err) }
	defer s.index.Close()
	ctx, stop := context.WithCancel(ctx)
	var watcher sync.WaitGroup
	defer watcher.Wait()
	defer stop()
	watcher.Go(func() { s.watch(ctx) })

	capabilities := &sdk.ServerCapabilities{
		Tools: &sdk.ToolCapabilities{ListChanged: true}, Prompts: &sdk.PromptCapabilities{}, Resources: &sdk.ResourceCapabilities{},
	}
	capabilities.AddExtension(skillsExtension, map[string]any{})
	s.sdk = sdk.NewServer(&sdk.Implementation{Name: "skillz", Version: config.Version}, &sdk.ServerOptions{
		Instructions: instructions, Capabilities: capabilities,
		SetCacheable: func(_ context.Context, _ sdk.Request, c *sdk.Cacheable) { *c = uncached() },
	})
	s.addFileTools()
	s.addPlanTools()
	s.addSkillTools()
	if err := s.addSkillsExtension(); err != nil {
		return err
	}
	s.sdk.AddReceivingMiddleware(s.answerFromFiles)
	if err := s.sdk.Run(ctx, newStdio(in, out)); ctx.Err() == nil {
		return err
	}
	return nil
}

// answerFromFiles takes over the requests that the SDK would answer from what
// was registered at the start, and gives every error its code.
func (s *server) answerFromFiles(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (result sdk.Result, err error) {
		defer func() {
			if cause := recover(); cause != nil {
				result, err = nil, fmt.Errorf("%s: internal error: %v", method, cause)
			}
			err = protocolError(err)
		}()
		switch params := request.GetParams().(type) {
		case *sdk.ListResourceTemplatesParams:
			return listTemplates(), nil
		case *sdk.ListResourcesParams:
			return s.listResources(orZero(params).Cursor)
		case *sdk.ReadResourceParams:
			return s.readResource(params.URI)
		case *sdk.ListPromptsParams:
			return s.listPrompts(request.(*sdk.ListPromptsRequest)), nil
		case *sdk.GetPromptParams:
			return s.getPrompt(ctx, params)
		case *sdk.CallToolParamsRaw:
			params.Arguments = withoutNulls(params.Arguments)
		}
		result, err = next(ctx, method, request)
		if tools, ok := result.(*sdk.ListToolsResult); ok && err == nil {
			s.nameSkills(tools)
		}
		return result, err
	}
}

// orZero stands in for what a request may leave out.
func orZero[Params any](params *Params) *Params {
	if params == nil {
		return new(Params)
	}
	return params
}

func protocolError(err error) error {
	if _, coded := errors.AsType[*jsonrpc.Error](err); err == nil || coded {
		return err
	}
	if fault.KindOf(err) == fault.Failure {
		return &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: err.Error()}
	}
	return &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: err.Error()}
}

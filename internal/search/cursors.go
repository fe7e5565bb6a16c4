package search

import (
	"sync"

	"skillz/store"
)

// cursorPool lends cursors to a search's goroutines, which so find their folders open.
type cursorPool struct {
	store *store.Store
	mutex sync.Mutex
	idle  []*store.Cursor
}

func (p *cursorPool) take() *store.Cursor {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if len(p.idle) == 0 {
		return p.store.Cursor()
	}
	cursor := p.idle[len(p.idle)-1]
	p.idle = p.idle[:len(p.idle)-1]
	return cursor
}

func (p *cursorPool) put(cursor *store.Cursor) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.idle = append(p.idle, cursor)
}

func (p *cursorPool) close() {
	for _, cursor := range p.idle {
		cursor.Close()
	}
}

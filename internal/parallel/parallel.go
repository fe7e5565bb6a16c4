// Package parallel spreads work over the cores, never with more goroutines than those.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Spans calls work on consecutive spans of [0, count), each of at most size.
func Spans(count, size int, work func(from, to int)) {
	var next atomic.Int64
	worker := func() {
		for {
			from := int(next.Add(int64(size))) - size
			if from >= count {
				return
			}
			work(from, min(from+size, count))
		}
	}
	var others sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), (count+size-1)/size) - 1 {
		others.Go(worker)
	}
	worker()
	others.Wait()
}

// Tasks is work that finds more work, as walking a tree does.
type Tasks struct {
	mutex   sync.Mutex
	waiting []func()
	workers int
	done    sync.WaitGroup
}

// Run runs first, and returns when all the tasks that came of it are done.
func Run(first func(*Tasks)) {
	t := &Tasks{workers: 1}
	first(t)
	t.work()
	t.done.Wait()
}

// Go adds a task. The newest runs first, which keeps a walk's open folders few.
func (t *Tasks) Go(task func()) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.waiting = append(t.waiting, task)
	if t.workers < runtime.GOMAXPROCS(0) {
		t.workers++
		t.done.Go(t.work)
	}
}

func (t *Tasks) work() {
	for {
		t.mutex.Lock()
		last := len(t.waiting) - 1
		if last < 0 {
			t.workers--
			t.mutex.Unlock()
			return
		}
		task := t.waiting[last]
		t.waiting = t.waiting[:last]
		t.mutex.Unlock()
		task()
	}
}

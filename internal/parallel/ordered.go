package parallel

import (
	"iter"
	"sync"
	"sync/atomic"
)

// Ordered runs count jobs on some cores and yields what they emit in the order of
// the jobs. At most window jobs are begun and not yet consumed, and a job
// with values waiting blocks in emit, which returns false once the consumer has stopped.
func Ordered[T any](count, cores, window int, job func(i int, emit func(T) bool)) iter.Seq[T] {
	return func(yield func(T) bool) {
		if count == 1 {
			wanted := true
			job(0, func(value T) bool { wanted = wanted && yield(value); return wanted })
			return
		}
		outputs := make([]chan T, count)
		for i := range outputs {
			outputs[i] = make(chan T, 4)
		}
		ahead, stop := make(chan struct{}, window), make(chan struct{})
		var next atomic.Int64
		var workers sync.WaitGroup
		defer workers.Wait()
		defer close(stop)
		for range min(cores, count) {
			workers.Go(func() {
				for send(ahead, struct{}{}, stop) {
					i := int(next.Add(1)) - 1
					if i >= count {
						return
					}
					job(i, func(value T) bool { return send(outputs[i], value, stop) })
					close(outputs[i])
				}
			})
		}
		for _, output := range outputs {
			for value := range output {
				if !yield(value) {
					return
				}
			}
			<-ahead
		}
	}
}

func send[T any](to chan<- T, value T, stop <-chan struct{}) bool {
	select {
	case <-stop:
		return false
	default:
	}
	select {
	case to <- value:
		return true
	case <-stop:
		return false
	}
}

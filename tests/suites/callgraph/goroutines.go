// Goroutines whose stacks grow, and which change threads, while they are inside a function.
package main

import (
	"runtime"
	"sync"
)

// It makes `count` multiplications of single floats, which the runtime never uses.
//
//go:noinline
func work(count int, factor float32) float32 {
	product := factor
	for i := 0; i < count; i++ {
		product *= factor
	}
	return product
}

//go:noinline
func deep(depth int) {
	if depth > 0 {
		deep(depth - 1)
	}
	work(1, 1)
}

type parser struct{}

//go:noinline
func (p *parser) parse(fails bool) {
	deep(999)
	runtime.Gosched()
	work(10000, 1)
	if fails {
		panic("failed")
	}
}

//go:noinline
func attempt(fails bool) {
	defer func() { _ = recover() }()
	new(parser).parse(fails)
}

//go:noinline
func job(fails bool, group *sync.WaitGroup) {
	attempt(fails)
	runtime.Gosched()
	work(1000000, 1)
	group.Done()
}

func main() {
	var group sync.WaitGroup
	for i := 0; i < 8; i++ {
		group.Add(1)
		go job(i%2 == 0, &group)
	}
	group.Wait()
}

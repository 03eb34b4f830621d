// Four goroutines allocate trees, so the collector runs. Arguments: the work, and idle steps.
package main

import (
	"fmt"
	"os"
	"strconv"
)

type tree struct{ left, right *tree }

var sink int

func grow(depth int) *tree {
	if depth == 0 {
		return &tree{}
	}
	return &tree{grow(depth - 1), grow(depth - 1)}
}

func (t *tree) size() int {
	if t.left == nil {
		return 1
	}
	return 1 + t.left.size() + t.right.size()
}

func main() {
	work, _ := strconv.Atoi(os.Args[1])
	steps, _ := strconv.Atoi(os.Args[2])
	for i := 0; i < steps; i++ {
		sink += i
	}
	sizes := make(chan int)
	for i := 0; i < 4; i++ {
		go func() {
			for j := 0; j < work; j++ {
				sizes <- grow(10).size()
			}
		}()
	}
	total := 0
	for i := 0; i < 4*work; i++ {
		total += <-sizes
	}
	fmt.Println(total)
}

// Goroutines that only a signal can preempt, the collector, a nil pointer and a child process.
package main

import (
	"fmt"
	"os/exec"
	"runtime"
)

var spins int

func sum(seed int, results chan int) {
	counts := map[string]int{}
	for i := 0; i < 20000; i++ {
		counts[fmt.Sprint(i*seed%997)]++
	}
	runtime.GC()
	results <- len(counts) + counts["5"]
}

func main() {
	go func() {
		for {
			spins++
		}
	}()
	results, total := make(chan int), 0
	for seed := 1; seed <= 8; seed++ {
		go sum(seed, results)
	}
	for i := 0; i < 8; i++ {
		total += <-results
	}
	output, _ := exec.Command("echo", "child").Output()
	defer func() { fmt.Println(total, string(output), recover()) }()
	var nowhere *int
	total += *nowhere
}

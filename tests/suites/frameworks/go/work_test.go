// WORK and SET_UP give the numbers of steps.
package example

import (
	"os"
	"strconv"
	"testing"
)

var sink int

func number(name string) int {
	n, _ := strconv.Atoi(os.Getenv(name))
	return n
}

//go:noinline
func parse(steps int) {
	for i := 0; i < steps; i++ {
		sink += i
	}
}

//go:noinline
func format(steps int) {
	for i := 0; i < steps; i++ {
		sink ^= i
	}
}

func BenchmarkParse(b *testing.B) {
	steps := number("WORK")
	format(number("SET_UP"))
	b.ResetTimer()
	for i := 0; i < b.N; i++ {
		parse(steps)
	}
}

func BenchmarkFormat(b *testing.B) {
	format(number("SET_UP"))
	for _, steps := range []int{20000, 40000} {
		b.Run(strconv.Itoa(steps), func(b *testing.B) {
			for i := 0; i < b.N; i++ {
				format(steps)
			}
		})
	}
}

func BenchmarkPaused(b *testing.B) {
	for i := 0; i < b.N; i++ {
		b.StopTimer()
		format(number("SET_UP"))
		b.StartTimer()
		format(30000)
	}
}

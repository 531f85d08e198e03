package grade

import (
	"fmt"
	"slices"

	"transcheck/ir"
	"transcheck/ir/text"
	"transcheck/prove/gen"
)

// This file writes programs that go just past the numbers in a loop rule: the size of a tile, or the distance up to
// which it looks for dependences. The generator comes upon such programs too, but only once in some hundreds.

// edgeCases returns the programs for the numbers that some rules name.
func (c *corpus) edgeCases(w *rewriter) (samples []*sample) {
	const needed, mostNumbers, greatest = gen.Loops | gen.Arrays, 8, 4096
	if c.task.features&needed != needed || !slices.ContainsFunc(rulesOf(w.main), spansNodes) {
		return nil
	}
	numbers := []int64{1}
	for _, aim := range w.aims() {
		for _, n := range aim.Numbers() {
			if 1 < n && n <= greatest && len(numbers) < mostNumbers && !slices.Contains(numbers, n) {
				numbers = append(numbers, n)
			}
		}
	}
	slices.Sort(numbers)
	for _, n := range numbers {
		samples = append(samples, casesPast(int(n))...)
	}
	return samples
}

// casesPast returns loops with two groups of n iterations and a remainder, and with dependences at the distance n + 1.
func casesPast(n int) []*sample {
	const few, greatestSquare = 3, 128
	many, far := 2*n+1, n+1
	samples := []*sample{
		oneLoop(many, 0), oneLoop(far+1, far), twoLoops(many, 0), twoLoops(far+1, far),
		nest(few, many, 0, 0), nest(many, few, 0, 0), nest(far+1, few, far, 1), nest(few, far+1, 1, far),
	}
	if n <= greatestSquare {
		samples = append(samples, nest(far+1, far+1, far, far), nest(far+1, far+1, 1, 1))
	}
	return samples
}

func oneLoop(trips, distance int) *sample {
	return edgeCase(trips, `func main(a: [%d]int) {
  for i := 0 to %d {
    a[%s] := a[i] + i + 1
  }
}`, trips+distance, trips-1, plus("i", distance))
}

// twoLoops returns loops of which the second reads what the first writes so many iterations later.
func twoLoops(trips, distance int) *sample {
	return edgeCase(2*trips, `func main(a: [%[1]d]int, b: [%[1]d]int) {
  for i := 0 to %[2]d {
    a[i] := a[i] + i + 1
  }
  for i := 0 to %[2]d {
    b[i] := b[i] + a[%[3]s]
  }
}`, trips+distance, trips-1, plus("i", distance))
}

// nest returns a nest with a dependence at the distance (down, -left).
func nest(rows, columns, down, left int) *sample {
	return edgeCase(rows*columns, `func main(a: [%d][%d]int) {
  for i := 0 to %d {
    for j := 0 to %d {
      a[%s][j] := a[i][%s] + i + 1
    }
  }
}`, rows+down, columns+left, rows-1, columns-1, plus("i", down), plus("j", left))
}

func plus(index string, offset int) string {
	if offset == 0 {
		return index
	}
	return fmt.Sprintf("%s + %d", index, offset)
}

func edgeCase(iterations int, format string, args ...any) *sample {
	const stepsPerIteration = 12
	prog, err := text.Parse(&ir.Source{Name: "before", Text: fmt.Appendf(nil, format+"\n", args...)})
	if err != nil {
		panic(err)
	}
	return &sample{Program: prog, seed: 1, steps: stepsPerIteration * iterations}
}

package grade

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"transcheck/ir"
	"transcheck/ir/interp"
	"transcheck/ir/text"
)

func TestCosts(t *testing.T) {
	const sum = "func main(a: [200][8]int) {\n for i := 0 to 199 {\n for j := 0 to 7 {\n s := s + a[i][j]\n }\n }\n}"
	byColumns := strings.NewReplacer("i := 0 to 199", "j := 0 to 7", "j := 0 to 7", "i := 0 to 199").Replace(sum)
	for _, c := range []struct {
		name, program string
		cost          Cost
		want          int64
	}{
		{"copies are free", "x := 1\ny := x\nwrite y", Operations, 0},
		{"weights", "x := 2\nwrite x * x + x / 2", Operations, 3 + 1 + 20},
		{"a loop", "for i := 1 to 3 { skip }", Operations, 4*2 + 3},
		{"steps", "x := 1\ny := x\nwrite y", Steps, 3},
		{"size", "x := 1\nskip\ny := x * x + 1\nif y > 0 { write y }", Size, 1 + 2 + 2 + 1},
		{"a line for each row", sum, Misses, 200},
		{"a column overflows the cache", byColumns, Misses, 200 * 8},
		{"a shorter one does not", strings.ReplaceAll(byColumns, "199", "127"), Misses, 128},
		{"through a pointer", "p := new [64]int\nfor i := 0 to 63 { p[i] := i }", Misses, 8},
	} {
		t.Run(c.name, func(t *testing.T) {
			prog, err := text.Parse(&ir.Source{Name: "p.ir", Text: []byte(c.program)})
			must(t, err)
			runs := validRuns(t.Context(), interp.Compile(prog), prog.Funcs[0], 1, 1, 100_000)
			got, err := c.cost.measure(t.Context(), candidate{graphs: prog}, runs)
			must(t, err)
			if got.total != c.want || len(runs) != 1 {
				t.Errorf("got %d in %d runs, want %d in one", got.total, len(runs), c.want)
			}
		})
	}
}

// An access hits just if fewer distinct lines than the cache holds have come since the last one to its line.
func TestCacheAgreesWithReuseDistances(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var simulated cache
	var history []uint64 // the latest first
	var misses int64
	for range 2000 {
		index := random.Uint64N(2 * cacheLines)
		last := slices.Index(history, index)
		if last < 0 || len(slices.Compact(slices.Sorted(slices.Values(history[:last])))) >= cacheLines {
			misses++
		}
		history = slices.Insert(history, 0, index)
		simulated.access(line{index: index})
	}
	if simulated.misses != misses {
		t.Errorf("got %d misses, want %d", simulated.misses, misses)
	}
}

func TestShareOf(t *testing.T) {
	for answer, want := range map[int64]float64{300: 0, 200: 0, 150: 0.5, 104: 0.96, 102: 1, 100: 1, 0: 1} {
		if got := shareOf(200, 100, answer); got != want {
			t.Errorf("%d: got %v, want %v", answer, got, want)
		}
	}
}

func TestCostsThatDoNotFit(t *testing.T) {
	const rule = "kind = 'rule'\nreference = 'r.trans'\ngenerated = 10\n"
	for keys, want := range map[string]string{
		rule + "cost = 'speed'":                                  `is one of ["misses" "operations" "size" "steps" "loops" "rewrites"]`,
		rule + "cost = 'misses'":                                 "the reference saves no cache misses",
		"kind = 'formula'\nreference = 'r.trans'\ncost = 'size'": "has no `cost`",
	} {
		dir := folderOf(t, "r.trans", deleteIf+isDead, "a.toml", "[[task]]\nname = 't'\npoints = 1\n"+keys)
		a, err := Load(dir + "/a.toml")
		if err == nil {
			err = a.prepare(t.Context())
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

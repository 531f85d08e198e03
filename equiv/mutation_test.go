package equiv_test

import (
	"flag"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"transcheck/equiv"
	"transcheck/internal/randprog"
	"transcheck/internal/smt"
	"transcheck/internal/testenv"
	"transcheck/ir"
	"transcheck/ir/text"
	"transcheck/solver"
)

var (
	mutants      = flag.Int("mutants", 6, "how many wrong programs to put to the provers")
	mutationSeed = flag.Uint64("seed", 1, "the seed of the mutations")
)

var swaps = map[string]string{
	"+": "- *", "-": "+", "*": "+", "/": "% *", "%": "/", "<": "<= > !=", "<=": "< >=", ">": ">= <", ">=": "> <=",
	"==": "!= <=", "!=": "== <", "&&": "||", "||": "&&", "min": "max", "max": "min", "to": "downto", "downto": "to",
	"break": "continue", "continue": "break", "true": "false", "false": "true",
	"int32": "int64 u32", "int64": "int32", "u8": "i8", "f32": "int32", "memcpy": "memmove", "memmove": "memcpy",
}

// mutate changes one token, drops a `restrict` or an `unset`, or swaps or drops a simple statement.
// The result may not parse.
func mutate(rng *rand.Rand, text string) string {
	text = regexp.MustCompile(`#.*`).ReplaceAllString(text, "")
	if word := [...]string{"restrict ", " unset"}[rng.IntN(2)]; rng.IntN(5) == 0 && strings.Contains(text, word) {
		return strings.Replace(text, word, "", 1)
	}
	if rng.IntN(5) == 0 {
		spans := regexp.MustCompile(`(?m)(?:[\w*]+(?:\[[^\]]*\])* := |write |read |free )[^;{}\n]*(?:;|$| })`).FindAllStringIndex(text, -1)
		if len(spans) > 0 {
			simple := func(k int) (int, int) {
				return spans[k][0], spans[k][0] + len(strings.TrimRight(text[spans[k][0]:spans[k][1]], "; }"))
			}
			k := rng.IntN(len(spans))
			a, b := simple(k)
			if k+1 == len(spans) || rng.IntN(2) == 0 {
				return text[:a] + "skip" + text[b:]
			}
			c, d := simple(k + 1)
			return text[:a] + text[c:d] + text[b:c] + text[a:b] + text[d:]
		}
	}
	spans := regexp.MustCompile(`\w+(\.\d+)?|[<>=!:]=|&&|\|\||->|[-+*/%<>]`).FindAllStringIndex(text, -1)
	token := func(span []int) string { return text[span[0]:span[1]] }
	span := spans[rng.IntN(len(spans))]
	word := token(spans[rng.IntN(len(spans))])
	if choices := strings.Fields(swaps[token(span)]); len(choices) > 0 {
		word = choices[rng.IntN(len(choices))]
	} else if n, err := strconv.Atoi(token(span)); err == nil {
		word = strconv.Itoa(n + 1 - 2*rng.IntN(2))
	}
	return text[:span[0]] + word + text[span[1]:]
}

func TestNoMutantThatARunRefutesIsProved(t *testing.T) {
	proved := slices.DeleteFunc(testPairs(t), func(p testPair) bool { return !slices.Equal(p.want, []string{"proved"}) })
	for name, objects := range map[string]bool{"cells": false, "objects": true} {
		pairs := slices.DeleteFunc(slices.Clone(proved), func(p testPair) bool {
			before, _ := p.programs()
			return smt.NeedsObjects(before) != objects
		})
		t.Run(name, func(t *testing.T) {
			checkMutants(t, func(rng *rand.Rand) testPair {
				p, side := pairs[rng.IntN(len(pairs))], rng.IntN(2)
				p.texts[side] = mutate(rng, p.texts[side])
				return p
			})
		})
	}
	t.Run("generated", func(t *testing.T) {
		checkMutants(t, func(rng *rand.Rand) (p testPair) {
			program, _, _ := strings.Cut(randprog.Memory(3, rng.Uint64()), "func main")
			head, body, _ := strings.Cut(program, "heap[1] := 2")
			p.texts = [2]string{program, program}
			p.texts[rng.IntN(2)] = head + "heap[1] := 2" + mutate(rng, body)
			return p
		})
	})
}

// checkMutants draws pairs until runs have told enough of them apart, and lets the provers try those.
func checkMutants(t *testing.T, draw func(*rand.Rand) testPair) {
	t.Helper()
	client, err := smt.Open(solver.Program(testenv.Tool(t, "z3")))
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	rng := rand.New(rand.NewPCG(*mutationSeed, 0))
	for refuted := 0; refuted < *mutants; {
		p := draw(rng)
		if !parses(p.texts[0]) || !parses(p.texts[1]) {
			continue
		}
		before, after := p.programs()
		d, proved := equiv.ProveAgainstTheEvidence(t.Context(), client, before, after)
		if proved {
			t.Errorf("proved, though they differ on %s:\n%s\n---\n%s", d.Input, p.texts[0], p.texts[1])
		}
		if d != nil {
			refuted++
		}
	}
}

func parses(program string) bool {
	_, err := text.Parse(&ir.Source{Text: []byte(program)})
	return err == nil
}

func TestNoWrongPairIsProved(t *testing.T) {
	client, err := smt.Open(solver.Program(testenv.Tool(t, "z3")))
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	for _, p := range testPairs(t) {
		if before, after := p.programs(); p.want[0] == "different" {
			if _, proved := equiv.ProveAgainstTheEvidence(t.Context(), client, before, after); proved {
				t.Errorf("%s is proved", p.name)
			}
		}
	}
}

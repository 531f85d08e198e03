package libc_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"transcheck/internal/testenv"
	"transcheck/ir/libc"
)

// gccPrints returns the lines that some statements print.
func gccPrints(t *testing.T, body string) []string {
	t.Helper()
	dir := t.TempDir()
	source := "#include <errno.h>\n#include <math.h>\n#include <stdio.h>\n#include <string.h>\n" +
		"static double d(unsigned long b) { double x; memcpy(&x, &b, 8); return x; }\n" +
		"static void show(double x) { int e = errno; unsigned long b; memcpy(&b, &x, 8);\n" +
		"  printf(\"%lu %d\\n\", b, e); errno = 0; }\n" +
		"int main(void) {\n" + body + "}\n"
	if err := os.WriteFile(filepath.Join(dir, "p.c"), []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	command := exec.CommandContext(t.Context(), "sh", "-c", testenv.Tool(t, "gcc")+" -w -fno-builtin p.c -o p -lm && ./p")
	command.Dir = dir
	out, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return strings.Split(string(out), "\n")
}

func pick[T any](rng *rand.Rand, choices ...T) T { return choices[rng.IntN(len(choices))] }

func TestFormatAgreesWithGlibc(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	var body strings.Builder
	var formats, ours []string
	for range 1500 {
		text := "a%%" + "%" + pick(rng, "", "", "-", "+", " ", "#", "0", "+0", "#0", "-0") + pick(rng, "", "", "1", "9", "*") +
			pick(rng, "", "", ".", ".1", ".4", ".17", ".*") +
			pick(rng, "d", "i", "u", "o", "x", "X", "hhd", "hu", "ld", "llx", "zu", "f", "F", "lf", "e", "E", "g", "G", "s") + "|"
		format := libc.ParseFormat(text)
		fmt.Fprintf(&body, "printf(\"%s\\n\"", text)
		var args []uint64
		for i, operand := range format.Operands() {
			bits := pick(rng, 0, 7, 255, math.MaxUint64, 1<<63, 1<<31, rng.Uint64())
			if i < len(format.Operands())-1 {
				bits = uint64(rng.Int64N(24) - 12)
			} else if operand == libc.Double {
				bits = math.Float64bits(pick(rng, 0, 0.5, 2.5, -1e-5, 100000, 1e15, 0.0001, math.Inf(-1), math.NaN(), rng.NormFloat64()))
			}
			args = append(args, bits)
			spelling := map[libc.Operand]string{libc.Int: "(int)%dul", libc.Long: "%dul", libc.Double: "d(%dul)", libc.String: `"words" /* %d */`}
			fmt.Fprintf(&body, ", "+spelling[operand], bits)
		}
		body.WriteString(");\n")
		out, _ := format.Append(nil, args, func(_ uint64, most int) (string, bool) { return "words"[:min(uint(most), 5)], true })
		formats, ours = append(formats, fmt.Sprint(text, args)), append(ours, string(out))
	}
	for i, want := range gccPrints(t, body.String())[:len(ours)] {
		if ours[i] != want {
			t.Errorf("%s gives %q, not %q", formats[i], ours[i], want)
		}
	}
}

func TestFormatsWithoutAModel(t *testing.T) {
	for _, text := range []string{"%n", "%p", "%Lf", "%ls", "%1$d", "%a", "50%", "%99999999d"} {
		if libc.ParseFormat(text) != nil {
			t.Errorf("%s was parsed", text)
		}
	}
}

func TestMathAgreesWithGlibc(t *testing.T) {
	values := []float64{0, 1, -1, 2, -3, 0.5, 8, 10, 27, 308, 1000, -2000, 1e15, 1e22, 0x1p-40, 1e308, math.Inf(1), math.Inf(-1), math.NaN()}
	type call struct {
		name string
		args []float64
	}
	var calls []call
	var body strings.Builder
	for _, name := range strings.Fields("sqrt exp exp2 log log2 log10 asin acosh atanh sinh cbrt fabs round pow fmod hypot fmax") {
		for _, x := range values {
			for _, y := range values[:1+(len(values)-1)*(libc.Lookup(name).Arity()-1)] {
				c := call{name, []float64{x, y}[:libc.Lookup(name).Arity()]}
				calls = append(calls, c)
				fmt.Fprintf(&body, "show(%s(d(%dul)", name, math.Float64bits(x))
				if len(c.args) == 2 {
					fmt.Fprintf(&body, ", d(%dul)", math.Float64bits(y))
				}
				body.WriteString("));\n")
			}
		}
	}
	for i, line := range gccPrints(t, body.String())[:len(calls)] {
		var bits uint64
		var errno int
		if _, err := fmt.Sscan(line, &bits, &errno); err != nil {
			t.Fatal(err)
		}
		c, want := calls[i], math.Float64frombits(bits)
		f := libc.Lookup(c.name)
		got := f.Math(c.args)
		exact := want == math.Trunc(want) && math.Abs(want) < 1<<40 || math.IsInf(want, 0) || c.name == "pow" && c.args[0] == 10
		near := math.Abs(got-want) <= 1e-15*math.Abs(want)
		if got != want && (!math.IsNaN(got) || !math.IsNaN(want)) && (exact || !near) || f.Error(c.args, got) != errno {
			t.Errorf("%s%v is %v with errno %d, not %v with %d", c.name, c.args, got, f.Error(c.args, got), want, errno)
		}
	}
}

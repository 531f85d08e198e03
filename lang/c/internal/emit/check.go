package emit

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"transcheck/internal/csyntax"
	"transcheck/ir"
	"transcheck/ir/interp"
)

// A Run is an input on which the interpreter ended well, and what came of it.
type Run struct {
	Input  *interp.Input
	Result *interp.Result
}

// harness compares by bits, with all NaNs as one. Its values are volatile so that no run is done at compile time.
const harness = `int dprintf(int, const char *, ...);
void exit(int);
static const volatile unsigned long *tc_events;
static long tc_run, tc_left;
static void tc_expect(int holds, const char *what) {
  if (!holds) { dprintf(1, "run %ld: wrong %s\n", tc_run, what); exit(1); }
}
static unsigned long tc_next(void) { tc_expect(tc_left-- > 0, "number of events"); return *tc_events++; }
static inline void tc_event(unsigned long bits) { tc_expect(bits == tc_next(), "output"); }
static inline double tc_float(unsigned long bits) { union { unsigned long u; double d; } v = {bits}; return v.d; }
static inline unsigned long tc_bits(double x) {
  union { double d; unsigned long u; } v = {x};
  return x != x ? 0x7ff8000000000000 : v.u;
}`

// SelfChecking returns p as C with a main that repeats some runs. It prints `ok` if each has its events, result,
// arrays, cells and globals, and else says what is wrong and exits with 1. Pointers are not compared.
func SelfChecking(p *ir.Program, runs []Run) ([]byte, error) {
	w := newProgram(p, true)
	w.need(harness)
	w.definitions()
	w.out.WriteString("\nint main(void) {\n")
	restore := w.saveGlobals()
	for i, run := range runs {
		if run.Result.Ending != interp.Returned || run.Input.Stubs && run.Result.Calls != 0 {
			w.fail(p.Funcs[run.Input.Func.Index].Entry.Pos, "a run that exits or calls an outside function cannot be repeated")
		}
		fmt.Fprintf(&w.out, "  {\n    tc_run = %d;\n", i+1)
		w.out.WriteString(restore)
		w.repeat(run)
		w.out.WriteString("  }\n")
	}
	w.out.WriteString("  dprintf(1, \"ok\\n\");\n  return 0;\n}\n")
	return w.finish()
}

func (w *program) bits(t *ir.Type, x csyntax.Expr) string {
	if t.IsFloat() {
		return "tc_bits(" + x.Text + ")"
	}
	return "(unsigned long)" + x.To(carrier(t)).Within(csyntax.PrecUnary)
}

// table declares some values as bits, and one more since C has no empty array.
func (w *program) table(name string, t func(int) *ir.Type, values []uint64) {
	fmt.Fprintf(&w.out, "    static const volatile unsigned long %s[] = {", name)
	for i, bits := range values {
		if t(i).IsFloat() && math.IsNaN(math.Float64frombits(bits)) {
			bits = 0x7ff8000000000000
		}
		if i%8 == 7 {
			w.out.WriteString("\n      ")
		}
		fmt.Fprintf(&w.out, "%#x, ", bits)
	}
	w.out.WriteString("0};\n")
}

func fromBits(t *ir.Type, bits string) string {
	if t.IsFloat() {
		return "tc_float(" + bits + ")"
	}
	return bits
}

// saveGlobals copies the first values of the globals, and returns the statements that restore them.
func (w *program) saveGlobals() (restore string) {
	for _, g := range w.source.Globals {
		if name := w.globals[g]; name != "" && !g.Const && !isStream(g) {
			w.declareLibrary("memcpy")
			fmt.Fprintf(&w.out, "  static char tc_first_%s[sizeof %[1]s];\n  memcpy(tc_first_%[1]s, &%[1]s, sizeof %[1]s);\n", name)
			restore += fmt.Sprintf("    memcpy(&%s, tc_first_%[1]s, sizeof %[1]s);\n", name)
		}
	}
	return restore
}

// isStream reports whether g is the C library's stdout or stderr.
func isStream(g *ir.Global) bool {
	return g.Linkage == ir.Imported && (g.Var.Name == "stdout" || g.Var.Name == "stderr")
}

func (w *program) repeat(run Run) {
	sig := run.Input.Func
	events := slices.DeleteFunc(slices.Clone(run.Result.Events), func(e interp.Event) bool { return e.Text != "" })
	bits := make([]uint64, len(events))
	for i, event := range events {
		bits[i] = event.Value.Bits
	}
	w.table("tc_expected", func(i int) *ir.Type { return events[i].Value.Type }, bits)
	fmt.Fprintf(&w.out, "    tc_events = tc_expected, tc_left = %d;\n", len(events))
	args := w.arguments(run.Input)
	checkText := w.captureText(run.Result.Events)
	w.checkResult(csyntax.Primary(w.funcs[sig]+"("+strings.Join(args, ", ")+")", 0), sig.Result, run.Result)
	w.out.WriteString("    tc_expect(tc_left == 0, \"number of events\");\n" + checkText)
	for i, v := range sig.Params {
		if v.Type.Kind == ir.Array {
			w.compare(args[i], interp.Cell{Type: v.Type.Element(), Values: run.Result.Arrays[i].Elements})
		}
	}
	for k, cell := range run.Result.Cells {
		if k >= len(run.Input.Cells) && cell.Global != "" {
			w.reserve(cellName(k), cell)
		}
		if !cell.Gone && cell.Func == "" && (k < len(run.Input.Cells) || cell.Global != "") {
			w.compare(cellName(k), cell)
		}
	}
}

// captureText sends what the library prints to memory, and returns the statements that compare it with some events.
func (w *program) captureText(events []interp.Event) (check string) {
	printed := map[string]string{}
	for _, event := range events {
		if event.Stderr {
			printed["stderr"] += event.Text
		} else {
			printed["stdout"] += event.Text
		}
	}
	for _, stream := range []string{"stdout", "stderr"} {
		text := printed[stream]
		if text == "" {
			continue
		}
		w.need("void *open_memstream(char **, unsigned long *);")
		w.need("extern void *" + stream + ";")
		w.declareLibrary("fflush")
		w.declareLibrary("memcmp")
		fmt.Fprintf(&w.out, "    static char *tc_%s;\n    static unsigned long tc_%[1]s_size;\n", stream)
		fmt.Fprintf(&w.out, "    %s = open_memstream(&tc_%[1]s, &tc_%[1]s_size);\n", stream)
		check += fmt.Sprintf("    fflush(%s);\n    tc_expect(tc_%[1]s_size == %d && !memcmp(tc_%[1]s, %[3]s, %[2]d), \"%[1]s\");\n",
			stream, len(text), csyntax.StringLiteral(text).Text)
	}
	return check
}

// checkResult makes a call whose result has the type t, which may be nil.
func (w *program) checkResult(call csyntax.Expr, t *ir.Type, result *interp.Result) {
	switch {
	case t == nil || t.Kind == ir.Pointer || result.ResultUnset:
		fmt.Fprintf(&w.out, "    %s;\n", call.Text)
	case t.Kind == ir.Struct:
		fmt.Fprintf(&w.out, "    %s = {%s};\n", w.declaration(t, "tc_result[]"), call.Text)
		k, _ := interp.Target(result.Value.Bits)
		w.compare("tc_result", result.Cells[k])
	default:
		w.table("tc_result", func(int) *ir.Type { return t }, []uint64{result.Value.Bits})
		fmt.Fprintf(&w.out, "    tc_expect(%s == *tc_result, \"result\");\n", w.bits(t, call))
	}
}

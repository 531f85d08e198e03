package emit

import (
	"fmt"
	"math"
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
const harness = `int printf(const char *, ...);
void exit(int);
static const volatile unsigned long *tc_events;
static long tc_run, tc_left;
static void tc_expect(int holds, const char *what) {
  if (!holds) { printf("run %ld: wrong %s\n", tc_run, what); exit(1); }
}
static unsigned long tc_next(void) { tc_expect(tc_left-- > 0, "number of events"); return *tc_events++; }
static inline void tc_event(unsigned long bits) { tc_expect(bits == tc_next(), "output"); }
static inline double tc_float(unsigned long bits) { union { unsigned long u; double d; } v = {bits}; return v.d; }
static inline unsigned long tc_bits(double x) {
  union { double d; unsigned long u; } v = {x};
  return x != x ? 0x7ff8000000000000 : v.u;
}`

// SelfChecking returns p as C with a main that repeats some runs. It prints `ok` if each has its events, result,
// arrays and cells, and else says what is wrong and exits with 1.
func SelfChecking(p *ir.Program, runs []Run) ([]byte, error) {
	w := newProgram(p, true)
	w.need(harness)
	w.definitions()
	w.out.WriteString("\nint main(void) {\n")
	for i, run := range runs {
		fmt.Fprintf(&w.out, "  {\n    tc_run = %d;\n", i+1)
		w.repeat(run)
		w.out.WriteString("  }\n")
	}
	w.out.WriteString("  printf(\"ok\\n\");\n  return 0;\n}\n")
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

func (w *program) repeat(run Run) {
	sig, events := run.Input.Func, run.Result.Events
	bits := make([]uint64, len(events))
	for i, event := range events {
		bits[i] = event.Value.Bits
	}
	w.table("tc_expected", func(i int) *ir.Type { return events[i].Value.Type }, bits)
	fmt.Fprintf(&w.out, "    tc_events = tc_expected, tc_left = %d;\n", len(events))
	args := w.arguments(run.Input)
	call := csyntax.Primary(w.funcs[sig]+"("+strings.Join(args, ", ")+")", 0)
	if t := sig.Result; t == nil || t.Kind == ir.Pointer {
		fmt.Fprintf(&w.out, "    %s;\n", call.Text)
	} else {
		w.table("tc_result", func(int) *ir.Type { return t }, []uint64{run.Result.Value.Bits})
		fmt.Fprintf(&w.out, "    tc_expect(%s == *tc_result, \"result\");\n", w.bits(t, call))
	}
	w.out.WriteString("    tc_expect(tc_left == 0, \"number of events\");\n")
	for i, v := range sig.Params {
		if v.Type.Kind == ir.Array {
			w.compare(args[i], v.Type.Element(), run.Result.Arrays[i].Elements)
		}
	}
	for k, cell := range run.Result.Cells[:len(run.Input.Cells)] {
		if !cell.Gone {
			w.compare(cellName(k), cell.Type, cell.Values)
		}
	}
}

func cellName(k int) string { return fmt.Sprint("tc_cell", k) }

// compare checks what some memory holds at the end of a run, unless that is pointers.
func (w *program) compare(name string, t *ir.Type, values []uint64) {
	if t.Kind != ir.Pointer {
		w.table(name+"_after", func(int) *ir.Type { return t }, values)
		fmt.Fprintf(&w.out, "    for (long i = 0; i < %d; i++) tc_expect(%s == %s_after[i], \"%[3]s\");\n",
			len(values), w.bits(t, csyntax.Primary(name+"[i]", 0)), name)
	}
}

// arguments declares the cells and arguments of a run, and returns the arguments.
func (w *program) arguments(in *interp.Input) []string {
	for k, cell := range in.Cells {
		w.reserve(cellName(k), cell.Type, len(cell.Values))
	}
	for k, cell := range in.Cells {
		w.fill(cellName(k), cell.Type, cell.Values)
	}
	args := make([]string, len(in.Args))
	for i, v := range in.Func.Params {
		name, values := fmt.Sprint("tc_argument", i+1), in.Args[i].Elements
		args[i] = name
		if v.Type.Kind != ir.Array {
			args[i], values = "*"+name, []uint64{in.Args[i].Bits}
		}
		w.reserve(name, v.Type.Element(), len(values))
		w.fill(name, v.Type.Element(), values)
	}
	return args
}

func (w *program) reserve(name string, t *ir.Type, count int) {
	fmt.Fprintf(&w.out, "    %s = %s;\n", w.declaration(ir.PointerTo(t), name),
		w.allocate(csyntax.Integer(int64(count)), name).Text)
}

func (w *program) fill(name string, t *ir.Type, values []uint64) {
	if t.Kind != ir.Pointer {
		w.table(name+"_before", func(int) *ir.Type { return t }, values)
		fmt.Fprintf(&w.out, "    for (long i = 0; i < %d; i++) %s[i] = %s;\n", len(values), name,
			fromBits(t, name+"_before[i]"))
		return
	}
	for i, pointer := range values {
		if pointer != 0 {
			k, offset := interp.Target(pointer)
			fmt.Fprintf(&w.out, "    %s[%d] = %s + %d;\n", name, i, cellName(k), offset)
		}
	}
}

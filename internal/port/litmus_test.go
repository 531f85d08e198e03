package port

import (
	"bytes"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"transcheck/internal/testenv"
)

// An emulator on x86 shows little of AArch64's weaker order, so these tests read the code that GCC generates.

// Each shape is one thread of a litmus test: a plain access, a locked instruction, and another plain access.
var litmusShapes = map[string]string{
	"store buffering":          "x = 1; LOCKED; return y;",
	"message passing, writer":  "x = 1; LOCKED; y = 1; return 0;",
	"message passing, reader":  "int r = x; LOCKED; return r + y;",
	"load buffering":           "int r = x; LOCKED; y = 1; return r;",
	"the lock is one's access": "LOCKED; return y;",
}

var lockedInstructions = []string{
	"xchgl %%eax, %0", "xchgl %%eax, %0; movl %%eax, %%edx", "lock incl %0", "lock xaddl %%eax, %0", "lock orl $1, %0",
	"lock btsl $3, %0", "lock negl %0", "lock cmpxchgl %%ecx, %0", "lock cmpxchg8b %0", "lock cmpxchg16b %0",
}

var (
	threadCode    = regexp.MustCompile(`(?ms)^(thread\d+):.*?\.size`)
	access        = regexp.MustCompile(`(?m)^\t(dmb\tish|bl\t\S+|ldr\tw\d+, \[.*lo12:[xy]\]|str\tw\d+, \[.*lo12:[xy]\]|(?:ld|st)[al]?x?[rp]\t.*)$`)
	isFullyFenced = regexp.MustCompile(`^P?F+(A+F+)+P$`)
)

// accesses returns a letter for each access of a function: P for a plain one to x or y, A for an atomic one, and F
// for a full fence.
func accesses(code string) (letters string) {
	for _, line := range access.FindAllString(code, -1) {
		switch name := strings.Fields(line)[0]; {
		case name == "dmb":
			letters += "F"
		case strings.Contains(line, "lo12:x") || strings.Contains(line, "lo12:y"):
			letters += "P"
		case name != "ldr" && name != "str" && name != "ldp" && name != "stp":
			letters += "A"
		}
	}
	return letters
}

func TestALockedInstructionIsAFullFence(t *testing.T) {
	c, names := "volatile int x, y;\n_Alignas(16) long cell[2];\n", []string{}
	for name, shape := range litmusShapes {
		for _, code := range lockedInstructions {
			locked := `long a = 1, d = 2; asm volatile("` + code + `" : "+m"(cell), "+a"(a), "+d"(d) : "b"(3L), "c"(4L))`
			c += "int thread" + strconv.Itoa(len(names)) + "(void) { " + strings.Replace(shape, "LOCKED", locked, 1) + " }\n"
			names = append(names, name+", with "+code)
		}
	}
	compile := exec.CommandContext(t.Context(), testenv.Tool(t, "aarch64-linux-gnu-gcc"),
		"-O2", "-S", "-xc", "-o", "-", "-fno-section-anchors", "-fno-pie", "-fno-ipa-icf", "-fno-toplevel-reorder", "-")
	compile.Stdin = bytes.NewReader(portAll(t, c).Text)
	out, err := compile.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	functions := threadCode.FindAllString(string(out), -1)
	if len(functions) != len(names) {
		t.Fatalf("%d functions of %d", len(functions), len(names))
	}
	for i, code := range functions {
		if letters := accesses(code); !isFullyFenced.MatchString(letters) {
			t.Errorf("%s: the order is %s in\n%s", names[i], letters, code)
		}
	}
}

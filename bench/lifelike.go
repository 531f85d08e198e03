package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// lifelikeShapes are those of shapes.py that take a number of statements.
var lifelikeShapes = []string{"funcs", "switch", "ifelse", "loops", "deep", "body", "live"}

// lifelike returns the path of a generated program, in the language of an extension.
func (b *bench) lifelike(shape string, size int, extension string) string {
	if extension != "ir" {
		shape += "_" + extension
	}
	_, text := timed(1, "python3", "bench/shapes.py", shape, strconv.Itoa(size), strconv.Itoa(seed))
	return b.file("p."+extension, text+"\n")
}

func (b *bench) shapes() {
	for _, shape := range lifelikeShapes {
		for _, command := range []string{"apply optimize", "apply locality", "match optimize", "deps --loops"} {
			var took [2]time.Duration
			for i, size := range []int{2000, 20_000} {
				took[i], _ = timed(3, slices.Concat([]string{b.binary}, strings.Fields(command), []string{b.lifelike(shape, size, "ir")})...)
			}
			report(fmt.Sprintf("`%s` on 20,000 statements of `%s`, over 2,000", command, shape), took[1], took[0])
		}
	}
}

func (b *bench) compilers() {
	for _, shape := range lifelikeShapes {
		path := b.lifelike(shape, 2000, "c")
		theirs, _ := timed(3, "clang-22", "-w", "-O1", "-S", "-emit-llvm", path, "-o", "-")
		ours, _ := timed(3, b.binary, "apply", "optimize", path)
		report("2,000 statements of `"+shape+"` in C, clang -O1 without its back end over `apply optimize`", theirs, ours)
	}
}

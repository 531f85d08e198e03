// Package text parses and prints programs in the `.ir` notation, which docs/programs.md defines.
//
//	prog, err := text.Parse(source)   // a typed graph for each function
//	prog.Func("main").Remove(n, to)   // edit it
//	edited := text.Format(prog)       // the same text, less one line
//
// Reading goes from the lexer and [Parser], which rule files share, through an [ir.Builder] to type inference.
// Printing has three stages. It arranges the nodes among the comments, labels and braces that they were written
// with (arrange.go), recovers blocks and jumps from the edges ([Outline]), and writes the lines with the
// declarations that inference would miss ([Format]).
//
// Files are limited by [ir.MaxFileSize], [ir.MaxNesting] and [ir.MaxHeight]; below those, reading and printing
// take linear time. Parse stops at the first error.
package text

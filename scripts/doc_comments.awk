# Turns the project's plain comments into Doxygen's, so that the headers need no markup.

function escaped(text) {
  gsub(/[<>@#]/, "\\\\&", text)
  return text
}

# A file opens with a comment on the whole of it, whose layout is kept.
FNR == 1 { opening = /^\/\//; printf "/** @file%s", opening ? "\n@verbatim\n" : " */ " }
opening && /^\/\// { print substr($0, 4); next }
opening { printf "@endverbatim */ "; opening = 0 }

# A heading, with any lines under it, introduces a group of declarations.
/^\/\/ .* -----+$/ {
  sub(/ -+$/, "")
  printf "%s/** @name %s\n", in_group ? "/**@}*/ " : "", substr($0, 4)
  in_heading = in_group = 1
  next
}
in_heading && /^\/\// { sub(/^\/\/   /, "//     "); print substr($0, 4); next }
in_heading { print "*/ /**@{*/"; in_heading = 0; next }

{ sub(/ *\/\/ (NOLINT|namespace).*/, "") }
/^ *\/\// { sub(/\/\//, "///"); print escaped($0); next }
match($0, /  \/\/ /) { print substr($0, 1, RSTART) "///<" escaped(substr($0, RSTART + 4)); next }
{ print }

END { if (in_group) print "/**@}*/" }

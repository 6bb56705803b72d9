# Loaded through BASH_ENV. A read from the script's own standard input is a question: it gets the
# answer of that name once, which is how an empty one is given, and otherwise ends the script.
# The caller chooses whether read gets -r.
# shellcheck disable=SC2162
read() {
  if ! [ /dev/stdin -ef "$TFWHEEL_HOOKS/stdin" ]; then
    builtin read "$@"
    return
  fi
  local tfwheel_argument tfwheel_previous="" tfwheel_prompt="" tfwheel_name="${*: -1}"
  for tfwheel_argument in "$@"; do
    case $tfwheel_previous in -*p) tfwheel_prompt=$tfwheel_argument ;; esac
    tfwheel_previous=$tfwheel_argument
  done
  local tfwheel_answer="$TFWHEEL_HOOKS/answers/$tfwheel_name"
  if [ -f "$tfwheel_answer" ]; then
    builtin read "$@" <"$tfwheel_answer"
    rm "$tfwheel_answer"
    return 0
  fi
  printf '%s\n%s' "$tfwheel_name" "$tfwheel_prompt" >"$TFWHEEL_HOOKS/question"
  kill -KILL 0
}

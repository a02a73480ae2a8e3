# What both forms of the experiment do. A script sources this in a folder under build, with these set:
#   RECORDINGS            the folder that recordings.py wrote
#   TOOL                  the command-line tool
#   HOST_CC, M4_CC        commands that compile and link the firmware, in a folder inside the wearer's
#   M4_RUN                the emulator
#   PEOPLE                who wears the watch, in turn
#   EMULATED              which of them also get the emulated Cortex-M4, with its progress shown; or all
set -euo pipefail
export LC_ALL=C

EVERYONE=({1..10}) REQUIRED_PERCENT=90 EXIT_POWER_CUT=3

fail() { echo "error: $*" >&2 && exit 1; }
indent() { while IFS= read -r line; do echo "  $line"; done; }

adapt_on_host() (
  mkdir "$1/host" && cd "$1/host"
  $HOST_CC -I.. -o firmware
  ./firmware >log || fail "$(cat log)"
)

# Each start is a new emulator: nothing but the flash survives.
adapt_on_m4() (
  mkdir "$1/m4" && cd "$1/m4"
  $M4_CC -I.. -o firmware
  for _ in 1 2 3 4 5; do
    echo "The watch starts (an emulated Cortex-M4)"
    sh -c "$M4_RUN firmware" | tee -a log | indent && break
    (($? == EXIT_POWER_CUT)) || fail "the firmware failed"
  done
  grep -q '^resuming' log || fail "the firmware never resumed from a checkpoint"
  cmp flash.bin ../host/flash.bin || fail "the watch and the host ended with different checkpoints"
  diff <(grep adapting log) <(grep adapting ../host/log) || fail "the watch and the host disagree on the accuracy"
  echo "The same firmware on the host, never interrupted, ends with the same checkpoints, bit for bit."
)

# percent before|after PERSON
percent() { awk -v when="$1" '$1 == when { print 100 * $3 / $5 }' "$2/host/log"; }

for wearer in $PEOPLE; do
  [[ " ${EVERYONE[*]} " == *" $wearer "* ]] || fail "there is no person $wearer; choose from ${EVERYONE[*]}"
done

for person in "${EVERYONE[@]}"; do $TOOL convert "$RECORDINGS/person-$person.safetensors" -o "person-$person.btm"; done

# experiment PREPARE: that command gets a wearer, and writes the model's sources into the folder of that name.
experiment() {
  local wearer before after
  : >results
  for wearer in $PEOPLE; do
    rm -rf "./$wearer" && mkdir "$wearer"
    $TOOL embed "person-$wearer.btm" --name wearer -o "$wearer/wearer.h"
    if [[ $EMULATED == all || " $EMULATED " == *" $wearer "* ]]; then
      echo "The desk prepares a model that has never seen person $wearer"
      $1 "$wearer" | tee "$wearer/log" | indent
      adapt_on_host "$wearer"
      adapt_on_m4 "$wearer"
      echo
    else
      $1 "$wearer" >"$wearer/log" || fail "$(cat "$wearer/log")"
      adapt_on_host "$wearer"
    fi
    before=$(percent before "$wearer") after=$(percent after "$wearer")
    echo "$before $after" >>results
    printf 'person %2d: %5.1f%% -> %5.1f%%\n' "$wearer" "$before" "$after"
  done

  # The bar is for the mean of everyone. For fewer people, adapting only has to help.
  awk -v everyone=${#EVERYONE[@]} -v required=$REQUIRED_PERCENT '
    { before += $1; after += $2 }
    END {
      printf "mean:      %5.1f%% -> %5.1f%%\n", before / NR, after / NR
      exit !(after > before && (NR < everyone || after / NR >= required))
    }' results || fail "adapting should raise the mean accuracy, and to $REQUIRED_PERCENT% over all ten people"
}

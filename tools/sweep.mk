# Sweeps methods over SNRs, sparsities, seeds and whatever VARY names, into results.csv and its
# plots: stela-sweep(7).
#
#   METHODS = lstela fista auto
#   SNRS = 10 20 30
#   SPARSITIES = 0.05 0.1
#   include $(shell stela --sweep-mk)

sweep.home := $(abspath $(dir $(lastword $(MAKEFILE_LIST))))
STELA ?= $(abspath $(sweep.home)/../../bin/stela)
STELA := $(STELA)

# The value of $1 if VARY names it, else $2.
sweep.varied_or = $(if $(filter $1,$(VARY)),$($1),$2)
METHODS ?= $(call sweep.varied_or,METHOD,auto)
SNRS ?= $(call sweep.varied_or,SNR,20)
SPARSITIES ?= $(call sweep.varied_or,SPARSITY,0.1)
SEEDS ?= $(call sweep.varied_or,SEED,1)
COUNT ?= 1024
ROWS ?= 250
COLS ?= 500
# Fixed rather than taken from the lists above, so that adding a point retrains nothing.
TRAIN_SNR ?= 10:40
TRAIN_SPARSITY ?= 0.02:0.12
SWEEP_DIR ?= sweep
MODEL_DIR ?= $(SWEEP_DIR)/models
RESULTS ?= results.csv
PLOTS ?= svg

.PHONY: sweep clean-sweep sweep-force
sweep:

# ---- Names stay text -----------------------------------------------------------------------------
# To make a path is one word, with ␣ for each space. It is escaped where it meets a rule or a shell.

sweep.space := $() $()
define sweep.newline


endef
sweep.path = $(patsubst -%,./-%,$(patsubst ~/%,$(HOME)/%,$(subst $(sweep.space),␣,$(strip $1))))
sweep.quote = '$(subst ','\'',$1)'
sweep.argument = $(call sweep.quote,$(subst ␣,$(sweep.space),$1))
sweep.in_rule = $(subst ␣,\ ,$(subst ;,\;,$(subst :,\:,$1)))
sweep.target = $(subst %,\%,$(call sweep.in_rule,$1))
sweep.no_glob = $(subst [,\[,$(subst ?,\?,$(subst *,\*,$1)))
sweep.exists = $(wildcard $(subst ␣,\ ,$(call sweep.no_glob,$1)))
# Make takes a name that ends in a parenthesis for a member of an archive, so a link stands for it.
sweep.close := )
sweep.link = $(shell mkdir -p $(call sweep.argument,$(sweep.dir)) && \
  ln -sfr $(call sweep.argument,$1) $(call sweep.argument,$2))$2
sweep.no_member = $(foreach path,$1,$(if $(filter %$(sweep.close),$(path)),$(call \
  sweep.link,$(path),$(sweep.dir)/.$(subst /,_,$(path)).link),$(path)))
sweep.prerequisites = $(subst |,\|,$(call sweep.in_rule,$(foreach path,$(sweep.no_member), \
  $(if $(findstring [,$(path)),$(if $(call sweep.exists,$(path)),$(call sweep.no_glob,$(path)),$(path)),$(path)))))
# The file of FILE or FILE:ARRAY.
sweep.file_of = $(if $(call sweep.exists,$1),$1,$(patsubst %:$(lastword $(subst :, ,$1)),%,$1))
# The files that the shell words $1 name, as in FILE, 'FILE:ARRAY' or --option=FILE.
sweep.unquoted = $(patsubst "%",%,$(patsubst '%',%,$1))
sweep.files = $(foreach path,$(wildcard $(foreach text,$1,$(call sweep.file_of,$(call sweep.unquoted,$(strip \
  $(if $(filter -%,$(text)),$(patsubst $(firstword $(subst =, ,$(text)))=%,%,$(text)),$(text))))))), \
  $(if $(wildcard $(path)/.),,$(path)))

sweep.dir := $(call sweep.path,$(SWEEP_DIR))
sweep.results := $(call sweep.path,$(RESULTS))
sweep.stela := $(call sweep.quote,$(STELA))

# ---- Jobs ----------------------------------------------------------------------------------------
# Each file is made by a script under $(SWEEP_DIR). A script is rewritten when its text or one of its
# inputs changes, and make redoes what is older than its script: nothing else is ever redone.

sweep.differ = $(subst $1,,$2)$(subst $2,,$1)

# $(call sweep.job,FILE,SCRIPT,INPUTS,COMMAND,RUNNER) declares a job, once, and gives FILE. In
# COMMAND, ¶ starts a line.
sweep.job = $(if $(sweep.command.$2),$(sweep.same_command),$(eval $(sweep.rules)))$1
sweep.same_command = $(if $(call sweep.differ,$(sweep.command.$2),$(strip $4)), \
  $(error two settings would both write $1))
# Make 4.4 cuts a name at its first space when it reads the file itself.
sweep.read = $(if $(findstring ␣,$1),$(shell cat $(call sweep.argument,$1) 2>/dev/null),$(file <$1))
sweep.outdated = $(call sweep.differ,$(subst ¶,$(sweep.space),$(sweep.command.$2)),$(strip \
  $(call sweep.read,$2)))
define sweep.rules
sweep.command.$$2 := $$(strip $$4)
sweep.file.$$2 := $$1
$$(call sweep.target,$$2): $$(call sweep.prerequisites,$$3) $$(if $$(sweep.outdated),sweep-force)
	$$(call sweep.write_script,$$(call sweep.path,$$@))
$$(call sweep.target,$$1): $$(call sweep.prerequisites,$$2)
	@$$($5) bash -eo pipefail $$(call sweep.quote,$$<) || { rm -f $$(call sweep.quote,$$@); exit 1; }
endef
# A shell for each line, since one command holds only 128 kB.
sweep.write_script = @script=$(call sweep.argument,$1) file=$(call sweep.argument,$(sweep.file.$1)); \
  mkdir -p "$$(dirname "$$script")" "$$(dirname "$$file")" && rm -f "$$script" "$$file.ckpt" && \
  printf '%s\n' $(subst ¶,' >>$(call sweep.argument,$1)$(sweep.newline)@printf '%s\n' ',$(call \
  sweep.quote,$(sweep.command.$1))) >>$(call sweep.argument,$1)

# Under make -j the cores are divided among the jobs, and a job beyond the cores waits its turn.
sweep.cores := $(shell $(sweep.stela) --cores)
sweep.parallel = $(patsubst -j%,%,$(patsubst -j,-j$(sweep.cores),$(lastword -j1 $(filter -j%,$(MAKEFLAGS)))))
THREADS ?= $(if $(RUN),1,$$(($(sweep.cores) > $(sweep.parallel) ? $(sweep.cores) / $(sweep.parallel) : 1)))
sweep.take_core = locks=$(call sweep.argument,$(sweep.dir)); mkdir -p "$$locks"; \
  exec 8>"$$locks/.queue"; flock 8; core=0; \
  until exec 9>"$$locks/.core$$core"; flock -n 9; do sleep 0.01; core=$$(((core + 1) % $(sweep.cores))); done; \
  exec 8>&-;
sweep.light = printf '%s\n' $(call sweep.quote,$@);
sweep.heavy = $(if $(RUN),,$(sweep.take_core)) $(sweep.light) OMP_NUM_THREADS=$(THREADS) $(RUN)

# ---- What varies ---------------------------------------------------------------------------------

sweep.varied := $(filter-out METHOD METHODS SNR SNRS SPARSITY SPARSITIES SEED SEEDS,$(VARY))
sweep.values.METHOD := $(METHODS)
sweep.values.SNR := $(SNRS)
sweep.values.SPARSITY := $(SPARSITIES)
sweep.values.SEED := $(SEEDS)
$(foreach name,$(sweep.varied),$(if $($(name)),,$(error VARY names $(name), which has no values)) \
  $(eval sweep.values.$(name) := $$($(name))))
$(foreach name,$(sweep.varied) SNR SPARSITY SEED, \
  $(eval sweep.column.$(name) := $(shell echo $(name) | tr A-Z a-z)))
$(foreach name,$(filter FILE LABEL LAYER CHOSEN RESIDUAL OBJECTIVE PRECISION RECALL,$(sweep.varied)), \
  $(error VARY names $(name), but the table needs its column $(sweep.column.$(name)); rename the variable))

# $(call sweep.each,VARIABLES,TEXT) expands the variable TEXT at each combination of their values.
sweep.each = $(if $1,$(foreach $(firstword $1),$(sweep.values.$(firstword $1)),$(call \
  sweep.each,$(wordlist 2,$(words $1),$1),$2)),$($2))

# $(call sweep.tag,TEXT,VARIABLES) is, as in _rows40_layers3, those of them on which the variable TEXT
# depends. A file is named by them alone, so the points that differ in the others share it. They are
# found by trying other values, one of which is in no list, so that adding a value renames nothing.
sweep.tag = $(subst /,_,$(subst :,..,$(subst $(sweep.space),,$(foreach sweep.tried,$2, \
  $(if $(call sweep.affects,$(sweep.tried),$1,$($1)),_$(sweep.column.$(sweep.tried))$($(sweep.tried)))))))
sweep.affects = $(strip $(foreach $1,$($1)1 $(firstword $(sweep.values.$1)) $(lastword $(sweep.values.$1)), \
  $(if $(call sweep.differ,$3,$($2)),yes)))

# ---- One point: these read METHOD, SNR, SPARSITY, SEED and those of VARY --------------------------

# $(call sweep.unless,OPTIONS,FLAGS,TEXT) is TEXT unless FLAGS has one of those options.
sweep.unless = $(if $(filter $(1:=%),$2),,$3)

sweep.dict_options = $(call sweep.unless,--mask --shape --positions,$(DICT_FLAGS),--rows $(ROWS)) \
  $(call sweep.unless,--mask --shape --angles,$(DICT_FLAGS),--cols $(COLS)) $(DICT_FLAGS)
sweep.dict_settings = $(or $(DICT),$(sweep.dict_options))
sweep.make_dict = $(call sweep.job,$1,$1.sh,$(call sweep.files,$(DICT_FLAGS)), \
  $(sweep.stela) gen-dict $(sweep.dict_options) -o $(call sweep.argument,$1),sweep.light)
sweep.find_dict = $(or $(call sweep.path,$(DICT)),$(call \
  sweep.make_dict,$(sweep.dir)/A$(call sweep.tag,sweep.dict_settings,$(sweep.varied) SNR SPARSITY SEED).npz))

sweep.lasso_solvers := lasso ista fista stela n-stela
sweep.solvers := auto vamp mcmc omp $(sweep.lasso_solvers)
sweep.method = $(or $($(METHOD).method),$(METHOD))
sweep.learns = $(if $($(METHOD).model)$($(METHOD).command)$(filter $(sweep.method),$(sweep.solvers)),,yes)

sweep.per_point = $(filter $(METHOD),$(PER_POINT))
sweep.train_snr = $(if $(sweep.per_point),$(SNR),$(TRAIN_SNR))
sweep.train_sparsity = $(if $(sweep.per_point),$(SPARSITY),$(TRAIN_SPARSITY))
sweep.train_flags = $(DATA_FLAGS) $(TRAIN_FLAGS) $($(METHOD).train)
sweep.train_settings = $(sweep.dict_settings) $(sweep.method) $(sweep.train_flags)
sweep.trained = $(call sweep.path,$(MODEL_DIR))/$(METHOD)_$(subst :,..,snr$(sweep.train_snr)_p$(sweep.train_sparsity))$(call \
  sweep.tag,sweep.train_settings,$(sweep.varied) SNR SPARSITY SEED).npz
# Exit status 3 leaves a model that diverged or is useless. A comparison needs it, marked.
sweep.train = $(call sweep.job,$1,$1.sh,$(call sweep.file_of,$(sweep.dict)) $(call sweep.files,$(sweep.train_flags)), \
  model=$(call sweep.argument,$1); rm -f "$$model.failed"; \
  $(sweep.stela) train $(call sweep.argument,$(sweep.dict)) --method $(sweep.method) --snr=$(sweep.train_snr) \
    $(call sweep.unless,--nonzeros,$(sweep.train_flags),--sparsity $(sweep.train_sparsity)) \
    $(sweep.train_flags) --resume -o "$$model" || { [ $$? = 3 ] || exit; touch "$$model.failed"; }; \
  echo $$SECONDS >"$$model.seconds",sweep.heavy)
sweep.find_model = $(if $(sweep.learns),$(call sweep.train,$(sweep.trained)),$(call sweep.path,$($(METHOD).model)))

sweep.data_options = --snr=$(SNR) --seed $(SEED) $(DATA_FLAGS) \
  $(if $(SIGNALS),--signals $(call sweep.argument,$(call sweep.path,$(SIGNALS))), \
    --count $(COUNT) $(call sweep.unless,--nonzeros,$(DATA_FLAGS),--sparsity $(SPARSITY)))
sweep.solve_flags = $(SOLVE_FLAGS) $($(METHOD).solve)
# A baseline that needs a setting is told the truth, and eval says so in its label.
sweep.solve_options = $(sweep.solve_flags) \
  $(if $(filter $(sweep.method),$(sweep.lasso_solvers)), \
    $(call sweep.unless,--lambda --noise --simplex,$(sweep.solve_flags),--lambda oracle)) \
  $(if $(filter $(sweep.method),omp),$(call sweep.unless,--nonzeros --noise,$(sweep.solve_flags),--noise oracle))
sweep.label = $(or $($(METHOD).label),$(METHOD))
sweep.row_settings = $(sweep.dict_settings) $(sweep.data_options) $(sweep.label) $(EVAL_FLAGS) \
  $(or $($(METHOD).command),$(sweep.method) $($(METHOD).model) $(sweep.solve_options)) \
  $(if $(sweep.learns),$(sweep.train_flags) $(sweep.train_snr) $(sweep.train_sparsity) $(MODEL_DIR))

# These take the row's file and the model's.
sweep.generate = $(sweep.stela) gen-data $(call sweep.argument,$(sweep.dict)) $(sweep.data_options)
sweep.score = --format csv --label $(call sweep.quote,$(sweep.label))$(if \
  $(sweep.learns),"$$([ ! -e $(call sweep.argument,$2.failed) ] || echo ' (failed in training)')") \
  $(EVAL_FLAGS) -o $(call sweep.argument,$1)
# Exit status 3 is a result too: the table counts the signals that missed the tolerance or diverged.
sweep.our_method = $(sweep.generate) | \
  { $(sweep.stela) solve $(if $2,--model $(call sweep.argument,$2),--method $(sweep.method)) \
    $(sweep.solve_options) || [ $$? = 3 ]; } | \
  $(sweep.stela) eval $(sweep.score)
sweep.own_method = tmp=$(call sweep.argument,$1.tmp); rm -rf "$$tmp"; mkdir "$$tmp"; trap 'rm -rf "$$tmp"' EXIT; \
  $(sweep.generate) -o "$$tmp/problem.npz"; \
  $($(METHOD).command) "$$tmp/problem.npz" "$$tmp/estimate.npy"; \
  $(sweep.stela) eval "$$tmp/estimate.npy" --truth "$$tmp/problem.npz" $(sweep.score)
sweep.test = $(call sweep.job,$1,$1.sh, \
  $(foreach path,$(sweep.dict) $(call sweep.path,$(SIGNALS)),$(call sweep.file_of,$(path))) $2 $(DEPENDS) \
    $(call sweep.files,$(DATA_FLAGS) $(sweep.solve_flags) $($(METHOD).command)), \
  $(if $($(METHOD).command),$(sweep.own_method),$(sweep.our_method)),sweep.heavy)

# The point's line for sweep-table.awk: its row, then its values.
sweep.row = $(sweep.dir)/$(METHOD)/snr$(SNR)_p$(SPARSITY)_seed$(SEED)$(call sweep.tag,sweep.row_settings,$(sweep.varied)).csv
sweep.point = $(foreach sweep.dict,$(sweep.find_dict),¶$(call sweep.test,$(sweep.row),$(sweep.find_model))) \
  $(foreach sweep.name,$(sweep.varied),$($(sweep.name)))

# ---- The table and its plots ---------------------------------------------------------------------

sweep.points := $(call sweep.each,METHOD $(sweep.varied) SNR SPARSITY SEED,sweep.point)
sweep.table := $(call sweep.job,$(sweep.results),$(sweep.dir)/table.sh, \
  $(patsubst ¶%,%,$(filter ¶%,$(sweep.points))), \
  tmp=$(call sweep.argument,$(sweep.dir)/table.tmp); \
  awk -f $(call sweep.quote,$(sweep.home)/sweep-table.awk) >"$$tmp" <<'END'¶$(subst $(sweep.space)¶,¶,$(strip \
  row $(foreach name,$(sweep.varied),$(sweep.column.$(name))) $(sweep.points) ¶END))¶mv "$$tmp" $(call sweep.argument,$(sweep.results)),sweep.light)

# A plot against each variable with several values, in each format, with a panel for the others.
sweep.comma := ,
sweep.axes := $(foreach name,SNR SPARSITY $(sweep.varied),$(if $(word 2,$(sweep.values.$(name))),$(sweep.column.$(name))))
sweep.panels = $(subst $(sweep.space),$(sweep.comma),$(strip \
  $(or $(filter-out $1,$(sweep.axes)),$(filter-out $1,snr sparsity))))
sweep.plot = $(call sweep.job,$(basename $(sweep.results))-$1.$2,$(sweep.dir)/plot-$1.$2.sh,$(sweep.results), \
  $(sweep.stela) plot $(call sweep.argument,$(sweep.results)) --x $1 --panel $(sweep.panels) $(PLOT_FLAGS) \
    -o $(call sweep.argument,$(basename $(sweep.results))-$1.$2),sweep.light)
sweep.plots := $(foreach axis,$(sweep.axes),$(foreach format,$(PLOTS),$(call sweep.plot,$(axis),$(format))))

sweep: $(call sweep.prerequisites,$(sweep.table) $(sweep.plots))

# Removes only what a sweep writes, as SWEEP_DIR may hold other files.
clean-sweep:
	@dir=$(call sweep.argument,$(sweep.dir)); \
	for script in "$$dir"/A.npz.sh "$$dir"/A_*.npz.sh; do [ ! -e "$$script" ] || rm -f "$$script" "$${script%.sh}"; done; \
	rm -rf $(foreach path,$(sweep.results) $(sweep.plots),$(call sweep.argument,$(path))) \
	  "$$dir"/*/snr*_p*_seed*.csv* $(call sweep.argument,$(call sweep.path,$(MODEL_DIR)))/*_snr*_p*.npz* \
	  "$$dir"/table.sh "$$dir"/plot-*.sh "$$dir"/.queue "$$dir"/.core* "$$dir"/.*.link; \
	[ ! -d "$$dir" ] || find "$$dir" -type d -empty -delete

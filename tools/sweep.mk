# Sweeps methods over SNRs, sparsities and seeds into results.csv and its plots: stela-sweep(7).
#
#   METHODS = lstela fista auto
#   SNRS = 10 20 30
#   SPARSITIES = 0.05 0.1
#   include $(shell stela --sweep-mk)

STELA ?= $(abspath $(dir $(lastword $(MAKEFILE_LIST)))../../bin/stela)
STELA := $(STELA)

METHODS ?= auto
SNRS ?= 20
SPARSITIES ?= 0.1
SEEDS ?= 1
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

# ---- Jobs ----------------------------------------------------------------------------------------
# Each file is made by a script under $(SWEEP_DIR). A script is rewritten when its text or one of its
# inputs changes, and make redoes what is older than its script: nothing else is ever redone.

sweep.quote = '$(subst ','\'',$1)'
sweep.differ = $(subst $1,,$2)$(subst $2,,$1)
# The words of $1 that name files, as in FILE, FILE:ARRAY or --option=FILE.
sweep.files = $(foreach file,$(wildcard $(subst :, ,$(subst =, ,$1))),$(if $(wildcard $(file)/.),,$(file)))

# $(call sweep.job,FILE,SCRIPT,INPUTS,COMMAND,RUNNER) declares a job, once, and gives FILE.
sweep.job = $(if $(sweep.command.$2),,$(eval $(sweep.rules)))$1
define sweep.rules
sweep.command.$2 := $$(strip $$4)
$2: $3 $$(if $$(call sweep.differ,$$(sweep.command.$2),$$(strip $$(file <$2))),sweep-force)
	@mkdir -p $(sort $(dir $1 $2)) && rm -f $1.ckpt
	@printf '%s\n' $$(call sweep.quote,$$(sweep.command.$2)) >$$@
$1: $2
	@$$($5) bash -eo pipefail $$< || { rm -f $$@; exit 1; }
endef

# Under make -j the cores are divided among the jobs, and a job beyond the cores waits its turn.
sweep.cores := $(shell nproc)
sweep.parallel = $(patsubst -j%,%,$(patsubst -j,-j$(sweep.cores),$(lastword -j1 $(filter -j%,$(MAKEFLAGS)))))
THREADS ?= $(if $(RUN),1,$$(($(sweep.cores) > $(sweep.parallel) ? $(sweep.cores) / $(sweep.parallel) : 1)))
sweep.take_core = exec 8>$(SWEEP_DIR)/.queue; flock 8; core=0; \
  until exec 9>$(SWEEP_DIR)/.core$$core; flock -n 9; do sleep 0.01; core=$$(((core + 1) % $(sweep.cores))); done; \
  exec 8>&-;
sweep.heavy = mkdir -p $(SWEEP_DIR); $(if $(RUN),,$(sweep.take_core)) echo $@; OMP_NUM_THREADS=$(THREADS) $(RUN)
sweep.light = echo $@;

# ---- One point: these read METHOD, SNR, SPARSITY and SEED ----------------------------------------

sweep.dict := $(or $(DICT),$(call sweep.job,$(SWEEP_DIR)/A.npz,$(SWEEP_DIR)/A.npz.sh,, \
  $(STELA) gen-dict --rows $(ROWS) --cols $(COLS) $(DICT_FLAGS) -o $(SWEEP_DIR)/A.npz,sweep.light))
sweep.dict_file := $(or $(wildcard $(sweep.dict)),$(firstword $(subst :, ,$(sweep.dict))))

sweep.lasso_solvers := lasso ista fista stela n-stela
sweep.solvers := auto vamp omp $(sweep.lasso_solvers)
sweep.method = $(or $($(METHOD).method),$(METHOD))
sweep.label = --label $(call sweep.quote,$(or $($(METHOD).label),$(METHOD)))

sweep.per_point = $(filter $(METHOD),$(PER_POINT))
sweep.train_snr = $(if $(sweep.per_point),$(SNR),$(TRAIN_SNR))
sweep.train_sparsity = $(if $(sweep.per_point),$(SPARSITY),$(TRAIN_SPARSITY))
sweep.train_flags = $(DATA_FLAGS) $(TRAIN_FLAGS) $($(METHOD).train)
sweep.trained = $(MODEL_DIR)/$(METHOD)_$(subst :,..,snr$(sweep.train_snr)_p$(sweep.train_sparsity)).npz
sweep.train = $(call sweep.job,$(sweep.trained),$(sweep.trained).sh, \
  $(sweep.dict_file) $(call sweep.files,$(sweep.train_flags)), \
  $(STELA) train $(sweep.dict) --method $(sweep.method) --snr=$(sweep.train_snr) \
    --sparsity $(sweep.train_sparsity) $(sweep.train_flags) --resume -o $(sweep.trained); \
  echo $$SECONDS >$(sweep.trained).seconds,sweep.heavy)
sweep.model = $(strip $(or $($(METHOD).model), \
  $(if $($(METHOD).command)$(filter $(sweep.method),$(sweep.solvers)),,$(sweep.train))))

sweep.generate = $(STELA) gen-data $(sweep.dict) --snr=$(SNR) --seed $(SEED) $(DATA_FLAGS) \
  $(if $(SIGNALS),--signals $(SIGNALS),--count $(COUNT) --sparsity $(SPARSITY))
sweep.solve_flags = $(SOLVE_FLAGS) $($(METHOD).solve)
sweep.lambda = $(if $(filter $(sweep.method),$(sweep.lasso_solvers)), \
  $(if $(filter --lambda% --noise%,$(sweep.solve_flags)),,--lambda oracle))
# OMP gets the expected number of nonzeros. N is the length of a signal, whatever DICT holds.
sweep.atoms = $(if $(filter omp,$(sweep.method)), \
  $(if $(filter --nonzeros% --noise%,$(sweep.solve_flags)),, \
    --nonzeros $$($(STELA) gen-data $(sweep.dict) --count 1 | $(STELA) convert --to txt -- -:x | \
      awk 'END { n = int(NR * $(SPARSITY) + 0.5); print n ? n : 1 }')))
sweep.score = --format csv $(sweep.label) $(EVAL_FLAGS) -o $(sweep.row)

# Exit status 3 is a result too: the table counts the signals that missed the tolerance.
sweep.our_method = $(sweep.generate) | \
  { $(STELA) solve $(if $(sweep.model),--model $(sweep.model),--method $(sweep.method)) \
    $(sweep.lambda) $(sweep.atoms) $(sweep.solve_flags) || [ $$? = 3 ]; } | \
  $(STELA) eval $(sweep.score)
sweep.own_method = tmp=$(sweep.row).tmp; rm -rf $$tmp; mkdir $$tmp; trap 'rm -rf $$tmp' EXIT; \
  $(sweep.generate) -o $$tmp/problem.npz; \
  $($(METHOD).command) $$tmp/problem.npz $$tmp/estimate.npy; \
  $(STELA) eval $$tmp/estimate.npy --truth $$tmp/problem.npz $(sweep.score)

sweep.row = $(SWEEP_DIR)/$(METHOD)/snr$(SNR)_p$(SPARSITY)_seed$(SEED).csv
sweep.point = $(call sweep.job,$(sweep.row),$(sweep.row).sh, \
  $(sweep.dict_file) $(sweep.model) $(DEPENDS) \
    $(call sweep.files,$(SIGNALS) $(DATA_FLAGS) $(sweep.solve_flags) $($(METHOD).command)), \
  $(if $($(METHOD).command),$(sweep.own_method),$(sweep.our_method)),sweep.heavy)

# ---- The table and its plots ---------------------------------------------------------------------

sweep.rows := $(foreach METHOD,$(METHODS),$(foreach SNR,$(SNRS), \
  $(foreach SPARSITY,$(SPARSITIES),$(foreach SEED,$(SEEDS),$(sweep.point)))))

sweep: $(call sweep.job,$(RESULTS),$(SWEEP_DIR)/table.sh,$(sweep.rows), \
  for method in $(METHODS); do for snr in $(SNRS); do for p in $(SPARSITIES); do \
  for seed in $(SEEDS); do cat $(SWEEP_DIR)/$$method/snr$${snr}_p$${p}_seed$$seed.csv; \
  done; done; done; done | awk 'NR == 1 { header = $$0; print } $$0 != header' >$(SWEEP_DIR)/table.tmp; \
  mv $(SWEEP_DIR)/table.tmp $(RESULTS),sweep.light)

# $(call sweep.plot,X,PANEL), in each format.
sweep.picture = $(basename $(RESULTS))-$1.$(format)
sweep.plot = $(foreach format,$(PLOTS),$(call sweep.job,$(sweep.picture),$(SWEEP_DIR)/$1.$(format).sh, \
  $(RESULTS),$(STELA) plot $(RESULTS) --x $1 --panel $2 $(PLOT_FLAGS) -o $(sweep.picture),sweep.light))
sweep.plots := $(if $(word 2,$(SNRS)),$(call sweep.plot,snr,sparsity)) \
  $(if $(word 2,$(SPARSITIES)),$(call sweep.plot,sparsity,snr))
sweep: $(sweep.plots)

# Removes only what a sweep writes, as SWEEP_DIR may hold other files.
clean-sweep:
	rm -rf $(RESULTS) $(sweep.plots) $(SWEEP_DIR)/*/snr*_p*_seed*.csv* $(MODEL_DIR)/*_snr*_p*.npz* \
	  $(addprefix $(SWEEP_DIR)/,A.npz.sh table.sh snr.*.sh sparsity.*.sh .queue .core*) $(if $(DICT),,$(sweep.dict))
	find $(SWEEP_DIR) -type d -empty -delete

# The figures of stela-results(7). Run `make figures` at the top of the checkout, with ONLY=NAME
# for one of them, or QUICK=1 for a trial on tiny problems that leaves the manual alone.
# Each is a few sweeps (see experiment.mk) and one plot. Tables and models stay in EXPERIMENTS.

FIGURES = lstela-layers lstela-adaptivity coupling coupling-nmse support-selection theorem \
  snr sparsity phase-transition time

EXPERIMENTS = $(abspath ../../build/experiments)
PICTURES = $(abspath ../../man/figures)
work = $(EXPERIMENTS)
dict = $(or $(GAUSSIAN),gaussian.npz)
count = 1024
atoms = 50
phase_rows = 20 40 60 80 100 120 140 160 180
phase_sparsities = 0.05 0.1 0.15 0.2 0.25 0.3 0.35 0.4 0.45 0.5 0.55 0.6 0.65 0.7
ifdef QUICK
work = $(EXPERIMENTS)/quick
PICTURES = $(work)
dict = gaussian.npz
count = 64
atoms = 8
phase_rows = 20 60 100
phase_sparsities = 0.05 0.2 0.4
reduced = SIZE='--rows 40 --cols 80' STEPS=32 STAGEWISE_STEPS=96
endif

sweep = $(MAKE) -s -C $(work) -f $(CURDIR)/experiment.mk DICT=$(dict) SIGNALS= \
  COUNT=$(count) $(reduced)
traced = $(sweep) SOLVE_FLAGS='--trace --quiet' EVAL_FLAGS=--trace
plot = cd $(work) && stela plot -o $(PICTURES)/$@.png
models = models/$(basename $(notdir $(dict)))

.PHONY: all folders $(FIGURES)
.NOTPARALLEL:
all: $(FIGURES)
$(FIGURES): folders
folders:
	@mkdir -p $(work) $(PICTURES)

# ---- Hemsing, Schynol and Pesavento: Fig. 1 and Fig. 2 -------------------------------------------

lstela-layers:
	@$(traced) NAME=$@ METHODS='lstela l-lstela hyperlista alista alista-d n-stela-16' SNRS='inf 20'
	@$(plot) $@.csv --x layer --panel snr

# Three networks are trained once; lstela-retrained is trained anew for each panel.
adapting = lstela l-lstela hyperlista
adapted = $(traced) METHODS='$(adapting) lstela-retrained' lstela-retrained.method=lstela \
  PER_POINT=lstela-retrained TRAIN_SNR=20 TRAIN_SPARSITY=0.05 SPARSITIES=0.05
lstela-adaptivity:
	@$(adapted) NAME=$@-0 METHODS='$(adapting)'
	@$(adapted) NAME=$@-1 SPARSITIES=0.1
	@$(adapted) NAME=$@-2 SNRS=10
	@$(adapted) NAME=$@-3 DICT=cosine.npz \
	  $(foreach method,$(adapting),$(method).model=$(models)/$(method)_snr20_p0.05.npz)
	@$(adapted) NAME=$@-4 SPARSITIES=0.025
	@$(adapted) NAME=$@-5 SNRS=30
	@$(plot) $@-[0-5].csv --x layer --panel dict_kind,snr,sparsity

# ---- Chen, Liu, Wang and Yin: weight coupling, support selection and the theorem -----------------

coupling-nmse:
	@$(traced) NAME=$@ METHODS='lista-stagewise lista-cp-stagewise fista-16' SNRS=inf
	@$(plot) $@.csv --x layer --panel snr

coupling: coupling-nmse
	@cd $(work) && stela info $(models)/lista-stagewise_snrinf_p0.1.npz --format csv >$@.csv
	@$(plot) $@.csv --x layer --y coupling --y-label '‖W₂ − (I − W₁A)‖' --title lista-stagewise

support-selection:
	@$(traced) NAME=$@ METHODS='lista lista-cp lista-ss lista-cpss fista-16' SNRS=inf
	@$(plot) $@.csv --x layer --panel snr

theorem:
	@$(traced) NAME=$@ METHODS='lista-cp lista-cpss' SNRS='20 40 inf'
	@$(plot) $@.csv --x layer --by snr --panel label

# ---- Our own: one model for all points, three seeds ----------------------------------------------

compared = $(sweep) METHODS='auto lstela l-lstela lasso' PER_POINT= SEEDS='1 2 3' \
  COUNT=$$(($(count) / 4)) EVAL_FLAGS=--oracle

snr:
	@$(compared) NAME=$@ SNRS='0 10 20 30 40 50'
	@$(plot) $@.csv --x snr --panel sparsity --reference oracle_nmse_db

sparsity:
	@$(compared) NAME=$@ SNRS=30 SPARSITIES='0.025 0.05 0.1 0.15 0.2 0.25'
	@$(plot) $@.csv --x sparsity --panel snr --reference oracle_nmse_db

phase-transition:
	@for rows in $(phase_rows); do \
	  $(sweep) NAME=$@-$$rows DICT=gaussian-$${rows}x200.npz METHODS='lasso vamp' SNRS=inf COUNT=32 \
	    SPARSITIES='$(phase_sparsities)' lasso.solve='--lambda-ratio 1e-4' EVAL_FLAGS=--success=-30 \
	    || exit; \
	done
	@$(plot) $(phase_rows:%=$@-%.csv) --x dict_rows --y sparsity --z success_rate \
	  --x-label 'measurements M, for N = 200'

time:
	@$(sweep) NAME=$@-models METHODS='lstela l-lstela lamp hyperlista alista lista-cpss' \
	  lamp.train='--layers 8'
	@cd $(work) && $(CURDIR)/time.sh $(dict) $$((8 * $(count))) $(models) $(atoms) >$@.csv
	@$(plot) $@.csv --x microseconds --log-x --x-label 'time per signal (µs)' \
	  --title 'SNR = 20 dB, sparsity = 0.1'

# What the figures and `make accuracy` have in common: one sweep called NAME, in the current folder.
# Models are filed by dictionary, method and training data, so that experiments share them.

SIZE = --rows 250 --cols 500
DICT = gaussian.npz
SWEEP_DIR = sweeps/$(NAME)
RESULTS = $(NAME).csv
MODEL_DIR = models/$(basename $(notdir $(DICT)))
PER_POINT = $(METHODS)
PLOTS =
# A new build is tested afresh, but with the models that there are.
DEPENDS = $(wildcard $(dir $(STELA))solve)
SOLVE_FLAGS = --quiet

# Methods with settings of their own.
n-stela-16.method = n-stela
n-stela-16.solve = --iterations 16
fista-16.method = fista
fista-16.solve = --iterations 16
whitened.method = l-lstela
whitened.train = --whiten

# From the LISTA-CPSS authors' start, where nothing of ours has coupled the weights beforehand.
STAGEWISE_STEPS = 4800
lista-stagewise.method = lista
lista-stagewise.train = --recipe stagewise --steps $(STAGEWISE_STEPS)
lista-cp-stagewise.method = lista-cp
lista-cp-stagewise.train = $(lista-stagewise.train)

# STEPS, if set, bounds all other training.
TRAIN_FLAGS = $(if $(filter --steps,$($(METHOD).train)),,$(addprefix --steps=,$(STEPS)))

include $(shell stela --sweep-mk)

gaussian.npz:
	stela gen-dict $(SIZE) -o $@
cosine.npz:
	stela gen-dict $(SIZE) --kind cosine -o $@
complex.npz:
	stela gen-dict $(SIZE) --complex -o $@
condition-50.npz:
	stela gen-dict $(SIZE) --condition 50 -o $@
gaussian-%.npz:
	stela gen-dict --rows $(subst x, --cols ,$*) -o $@

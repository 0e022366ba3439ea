#!/usr/bin/env bats
# auto, vamp and mcmc on problems as users have them.

load helpers

@test "with no options, the stored cases and others of each kind come out right" {
  /usr/bin/python3 -B "$ROOT/tests/cases/kinds.py" | tee verdict
  grep -x '0 of 52 wrong' verdict
}

@test "a tall float32 matrix of condition 1e4 loses no direction" {
  py "rng = np.random.default_rng(0)
u, _, v = np.linalg.svd(rng.standard_normal((4000, 40)), full_matrices=False)
a = (u * np.geomspace(1, 1e-4, 40) @ v).astype('f')
x = rng.standard_normal((40, 8)).astype('f')
np.savez('data.npz', A=a, x=x, b=(a.astype('d') @ x).astype('f'))"
  for method in auto vamp mcmc; do
    below "$(stela solve data.npz --method "$method" | score nmse_db)" -105
  done
}

@test "vamp names the cause when it fails on coherent columns" {
  /usr/bin/python3 -B "$ROOT/tests/bench/peers/problems.py" correlated 20 data.npz
  fails 3 "columns of A are coherent" stela solve data.npz --method vamp --iterations 100 -o x.npy
  py "assert np.isfinite(np.load('x.npy')).all()"
}

@test "the sampler's result is the same in a shard" {
  stela gen-dict --rows 30 --cols 60 --kind cosine | stela gen-data --count 6 --nonzeros 3 --snr 20 -o data.npz
  stela solve data.npz --method mcmc -o all.npy
  stela solve data.npz --method mcmc --shard 1/2 -o half.npz
  py "assert (np.load('all.npy')[:, 3:] == np.load('half.npz')['x_hat']).all()"
}

"""Searches a sweep with Optuna's NSGA-II, and prints the best points that it found.

python examples/optuna_search.py SWEEP.yaml --trials=200
"""

import argparse
import json

import optuna
import perfopt


def search(space: perfopt.DesignSpace, trials: int, seed: int) -> optuna.Study:
    def objective(trial: optuna.Trial) -> tuple[float, ...]:
        point = space.evaluate(
            {
                key: trial.suggest_categorical(key, values)
                for key, values in space.axes.items()
            }
        )
        if point.objectives is None or point.unmet:
            raise optuna.TrialPruned(point.reason or "; ".join(point.unmet))
        return point.objectives

    study = optuna.create_study(
        directions=[
            "maximize" if goal.maximize else "minimize" for goal in space.goals
        ],
        sampler=optuna.samplers.NSGAIISampler(seed=seed),
    )
    study.optimize(objective, n_trials=trials)
    return study


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sweep")
    parser.add_argument("--trials", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    optuna.logging.set_verbosity(optuna.logging.WARNING)

    try:
        with perfopt.DesignSpace(arguments.sweep) as space:
            study = search(space, arguments.trials, arguments.seed)
    except perfopt.Error as error:
        raise SystemExit(str(error)) from None
    figures = [goal.figure for goal in space.goals]
    # Optuna may try a point more than once.
    lines = {
        json.dumps(trial.params | dict(zip(figures, trial.values, strict=True)))
        for trial in study.best_trials
    }
    print("\n".join(sorted(lines)) or "No point that was tried meets the requirements.")


if __name__ == "__main__":
    main()

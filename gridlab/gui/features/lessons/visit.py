"""One showing of a lesson's step, and how what the user does there relates to the step."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Self

from gridlab.coursework.lessons import Step
from gridlab.coursework.moments import Moment, read_moment
from gridlab.coursework.step_worlds import step_world
from gridlab.errors import InputError
from gridlab.experiments.saved import same_experiment, standing_alone
from gridlab.gui.model.document import WorkingCopy
from gridlab.gui.model.undo import differences
from gridlab.worlds.base import BaseWorld


@dataclass(eq=False)
class StepVisit(WorkingCopy):
    """One showing of a step, with what the user has painted on it."""

    key: object
    moment: Moment
    """The moment as it was last seen."""
    origin: BaseWorld
    problem: str = ""
    """Why the step can't be shown."""
    left_out: BaseWorld | None = None
    """The world that a save need not ask about."""

    @classmethod
    def of(cls, key: object, step: Step, own: BaseWorld) -> Self:
        """The step as it is written, in a file whose own world is `own`."""
        try:
            moment, problem = read_moment(step, own), ""
        except InputError as error:
            moment, problem = Moment(replace(own, steps=())), str(error)
            with suppress(InputError):  # so that it can be mended in the window
                moment = Moment(replace(step_world(step, own), run={}))
        return cls(moment.world, key, moment, moment.world, problem)

    def resumed(self, world: BaseWorld) -> Self:
        """A trial from an earlier sitting, at its step's place if that still means the same."""
        alike = (world.run, world.shape) == (self.origin.run, self.origin.shape)
        moment = replace(self.moment, world=world) if alike else Moment(world)
        return replace(self, world=world, moment=moment, left_out=world)

    @property
    def edited(self) -> bool:
        return self.differs_from(self.origin)

    def differs_from(self, world: BaseWorld) -> bool:
        return bool(differences(world, self.world)) or not same_experiment(world, self.world)

    def final_moment(self) -> Moment:
        """The one that was last seen, if the world has not changed since in any way that changes the run."""
        seen = self.moment.world
        alike = seen.runs_like(self.world) and seen.run == self.world.run
        return replace(self.moment, world=self.world) if alike else Moment(self.world)

    def with_plot(self, moment: Moment) -> Moment:
        """An experiment that is new to the step becomes the moment's plot."""
        return moment if same_experiment(self.origin, moment.world) else replace(moment, plot="experiment")

    def taken_by(self, moment: Moment) -> BaseWorld:
        """What a step with this moment holds of the visit's world: all but an experiment that it lacks."""
        if same_experiment(self.world, moment.world):
            return self.world
        return replace(self.world, experiment=standing_alone(self.origin))

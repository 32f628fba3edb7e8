"""Weighing and budgeting. These routes only read and send events."""

from roadtriage_console.planning import budget, lists, policy

routers = [module.router for module in (policy, lists, budget)]

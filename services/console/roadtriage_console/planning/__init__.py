"""Weighing, budgeting and sending crews. These routes only read and send events: prioritise alone writes."""

from roadtriage_console.planning import budget, layers, lists, policy, printouts, work_orders

routers = [module.router for module in (policy, layers, lists, budget, work_orders, printouts)]

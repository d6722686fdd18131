"""Any web application as an environment, with a state of its own in each episode."""

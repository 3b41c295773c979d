# An invented student's program: the numbers are right, but is a prize of 20 a loss?
import random

bet = int(input("Stake: "))
a, b = random.randint(1, 6), random.randint(1, 6)
print(f"{a} + {b} = {a + b}")
print(f"You lost {2 * bet}" if a + b >= 7 else f"You won {bet}")

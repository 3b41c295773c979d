# An invented student's program: a total of 7 should win.
import random

bet = int(input("bet? "))
a = random.randint(1, 6)
b = random.randint(1, 6)
print("dice:", a, b, "sum:", a + b)
if a + b > 7:
    print("winner, you get", bet + bet)
else:
    print("no luck")

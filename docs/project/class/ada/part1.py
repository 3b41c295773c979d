n = int(input("How long is a side? "))
print("The square covers", n**2)
